import './excerpt.css';
import { withoutEscapes } from './escapes.ts';

/** Raw text, or any other value as JSON, in a box that scrolls. */
export const Excerpt = ({ value }: { value: unknown }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
  <pre className="excerpt" tabIndex={0}>
    {typeof value === 'string' ? withoutEscapes(value).trimEnd() : JSON.stringify(value, null, 2)}
  </pre>
);

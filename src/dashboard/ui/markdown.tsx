// An agent's text is untrusted. Its HTML stays text, its images are not loaded, and only web links are links.
import './markdown.css';
import { memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components, type Options } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { Boundary } from './boundary.tsx';
import { isWebUrl, keepNames } from './markdown-names.ts';

const webOnly = (url: string): string => (isWebUrl(url) ? url : '');

const Outside = ({ href, children }: { href?: string; children: ReactNode }) =>
  href ? (
    <a href={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  ) : (
    children
  );

const components: Components = {
  a: ({ href, children }) => <Outside href={href}>{children}</Outside>,
  img: ({ src, alt }) => <Outside href={src}>[image{alt && `: ${alt}`}]</Outside>,
  input: ({ checked }) => (checked ? '☑' : '☐'),
  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <table tabIndex={0}>{children}</table>
  ),
  // The page has its own first two levels.
  h1: 'h3',
  h2: 'h3',
};

const plugins: Options['remarkPlugins'] = [[remarkGfm, { singleTilde: false }], keepNames];

export const Markdown = memo(({ text }: { text: string }) => (
  <div className="markdown">
    {/* Thousands of nested quotes overflow the parser's stack. */}
    <Boundary resetOn={text} fallback={() => <pre>{text}</pre>}>
      <ReactMarkdown remarkPlugins={plugins} components={components} urlTransform={webOnly}>
        {text}
      </ReactMarkdown>
    </Boundary>
  </div>
));

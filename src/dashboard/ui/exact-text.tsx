import './exact-text.css';
import { withNothingHidden } from '../../protocol/asking.ts';

/** A runner has spelt out its requests already, so it is the spelling that is marked. */
const SPELT_OUT = /(\\u\{[0-9a-f]{1,6}\})/;

/** What somebody is asked to allow: every character of it, in the order in which a program reads them. */
export function ExactText({ text }: { text: string }) {
  const pieces = withNothingHidden(text).split(SPELT_OUT);
  return (
    <>
      <pre className="exact-text">
        {pieces.map((piece, place) => (place % 2 ? <mark key={place}>{piece}</mark> : piece))}
      </pre>
      {pieces.length > 1 && (
        <p className="toned" data-tone="bad">
          A marked code may stand for a character that cannot be seen.
        </p>
      )}
    </>
  );
}

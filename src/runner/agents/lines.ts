import { tail } from '../../protocol/text.ts';
import type { TextSink } from './secrets.ts';

/** Splits text into lines in bounded memory. Unlike readline, it skips a line that is too long and reads on. */
export function lineSplitter(maxChars: number, onLine: (line: string) => void, onSkip?: () => void): TextSink {
  let line = '';
  let tooLong = false;
  const add = (piece: string) => {
    tooLong ||= line.length + piece.length > maxChars;
    line = tooLong ? '' : line + piece;
  };
  const flush = () => {
    const [whole, skipped] = [line.trimEnd(), tooLong];
    line = '';
    tooLong = false;
    if (skipped) onSkip?.();
    else if (whole) onLine(whole);
  };
  return {
    write(text) {
      const [first = '', ...later] = text.split('\n');
      add(first);
      for (const piece of later) {
        flush();
        add(piece);
      }
    },
    flush,
  };
}

/** The end of a stream of any length. */
export class Tail {
  #text = '';
  readonly #maxChars: number;

  constructor(maxChars: number) {
    this.#maxChars = maxChars;
  }

  add(text: string): void {
    this.#text += text;
    if (this.#text.length > 2 * this.#maxChars) this.#text = this.text;
  }

  get text(): string {
    return tail(this.#text, this.#maxChars);
  }
}

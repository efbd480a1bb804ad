import type { Environment } from './turn.ts';

const MASK = '[masked]';
export const SECRET_NAME = /(TOKEN|SECRET|PASSWORD|PASSWD|KEY)$/i;
/** Masking a shorter value would garble ordinary words. */
const SHORTEST_SECRET = 8;

export const regexLiteral = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** A tool's arguments are shown as JSON, and a key of several lines may be printed or read a line at a time. */
const spellings = (value: string): string[] =>
  [value, ...value.split('\n')]
    .map((text) => text.trim())
    .filter((text) => text.length >= SHORTEST_SECRET)
    .flatMap((text) => [text, JSON.stringify(text).slice(1, -1)]);

/** Masks the values of variables that are named like secrets. */
export class Secrets {
  readonly #values: string[];
  readonly #pattern?: RegExp;

  constructor(environment: Environment) {
    const values = Object.entries(environment).flatMap(([name, value = '']) =>
      SECRET_NAME.test(name) ? spellings(value) : [],
    );
    this.#values = [...new Set(values)].sort((a, b) => b.length - a.length);
    if (values.length > 0) this.#pattern = new RegExp(this.#values.map(regexLiteral).join('|'), 'g');
  }

  mask(text: string): string {
    return this.#pattern ? text.replace(this.#pattern, MASK) : text;
  }

  /** For text that comes in pieces. Only an ending that may be the start of a secret waits for the next piece. */
  stream(emit: (text: string) => void): TextSink {
    let held = '';
    const release = (text: string, upTo: number) => {
      held = text.slice(upTo);
      if (upTo > 0) emit(this.mask(text.slice(0, upTo)));
    };
    return {
      write: (piece) => {
        const text = held + piece;
        release(text, this.#safeLength(text));
      },
      flush: () => release(held, held.length),
    };
  }

  #safeLength(text: string): number {
    if (!this.#pattern) return text.length;
    const wholeSecrets = [...text.matchAll(this.#pattern)];
    for (let at = Math.max(0, text.length - (this.#values[0]?.length ?? 0)); at < text.length; at++) {
      const ending = text.slice(at);
      if (!this.#values.some((value) => value.length > ending.length && value.startsWith(ending))) continue;
      if (!wholeSecrets.some(({ index, 0: secret }) => index < at && at < index + secret.length)) return at;
    }
    return text.length;
  }
}

export interface TextSink {
  write(text: string): void;
  /** Gives up what is held back, when no more will follow. */
  flush(): void;
}

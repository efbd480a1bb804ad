// All that a turn shows goes through here, to be masked and cut to size.
import { LIMITS } from '../../protocol/limits.ts';
import type { Output } from '../../protocol/output.ts';
import { cutEnd, cutMiddle } from '../../protocol/text.ts';
import { Tail } from './lines.ts';
import type { Secrets, TextSink } from './secrets.ts';
import type { TurnListener } from './turn.ts';

const DETAIL_CHARS = 4000;
const ACTIVITY_CHARS = 200;

export class Transcript {
  readonly #listener: TurnListener;
  readonly #secrets: Secrets;
  readonly #text: TextSink;
  readonly #stderr: TextSink;
  #message = new Tail(LIMITS.outputChars);
  #messageEnded = false;
  #latest?: Output;

  constructor(listener: TurnListener, secrets: Secrets) {
    this.#listener = listener;
    this.#secrets = secrets;
    this.#stderr = secrets.stream((text) => this.#emit({ type: 'stderr', text }));
    this.#text = secrets.stream((text) => {
      if (this.#messageEnded && this.lastMessage) {
        this.#emit({ type: 'text', text: '\n\n' });
        this.#message = new Tail(LIMITS.outputChars);
      }
      this.#messageEnded = false;
      this.#message.add(text);
      this.#emit({ type: 'text', text });
    });
  }

  text(piece: string): void {
    this.#text.write(piece);
  }

  /** The next text starts a new message. */
  endMessage(): void {
    this.#text.flush();
    this.#messageEnded = true;
  }

  stderr(piece: string): void {
    this.#stderr.write(piece);
  }

  detail(type: 'tool' | 'tool_result' | 'note', text: string, tool?: string): void {
    const named = tool === undefined ? {} : { tool: cutEnd(this.#secrets.mask(tool), ACTIVITY_CHARS) };
    this.#emit({ type, text: cutMiddle(this.#secrets.mask(text), DETAIL_CHARS), ...named });
  }

  close(): void {
    this.#text.flush();
    this.#stderr.flush();
  }

  get lastMessage(): string {
    return this.#message.text;
  }

  /** For the error of a turn that had to be stopped. */
  get lastActivity(): string {
    if (!this.#latest) return 'none, it printed nothing';
    const { type, text, tool } = this.#latest;
    if (type === 'tool_result') return `${tool} returned`;
    const words = (type === 'text' ? this.lastMessage : text).trim();
    if (type === 'tool') return `called ${tool}: ${cutEnd(words, ACTIVITY_CHARS)}`;
    return `wrote ${JSON.stringify(cutEnd(words.slice(words.lastIndexOf('\n') + 1), ACTIVITY_CHARS))}`;
  }

  #emit(output: Output): void {
    if (output.type !== 'note') this.#latest = output;
    const { text } = output;
    let start = 0;
    do {
      let end = start + LIMITS.chunkChars;
      if (/[\uDC00-\uDFFF]/.test(text.charAt(end))) end--;
      this.#listener.output({ ...output, text: text.slice(start, end) });
      start = end;
    } while (start < text.length);
  }
}

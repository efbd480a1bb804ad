import type { Job } from '../../protocol/job.ts';
import type { FeedMessage, JobState } from '../engine/switchboard.ts';

/** A viewer that falls further behind than this reads from D1 instead, so the plane's memory stays flat. */
const BACKLOG_CHARS = 1_000_000;

export const statusOf = ({ status, runnerName, attempt, retryAt, stale, error, question }: Job): JobState => ({
  status,
  runnerName,
  attempt,
  retryAt,
  stale,
  error,
  ...(question && { question }),
});

/**
 * The Worker's end of a viewer's socket. The stream is held here and not in the coordinator, which can therefore
 * hibernate while somebody watches.
 */
export class Feed {
  #backlog: string[] = [];
  #chars = 0;
  #hasOverflowed = false;
  #isClosed = false;
  #wake = () => {};

  constructor(private readonly socket: WebSocket) {
    socket.accept();
    socket.addEventListener('message', ({ data }) => {
      const text = String(data);
      this.#chars += text.length;
      if (this.#chars <= BACKLOG_CHARS) this.#backlog.push(text);
      else [this.#backlog, this.#chars, this.#hasOverflowed] = [[], 0, true];
      this.#wake();
    });
    socket.addEventListener('close', () => this.close());
    socket.addEventListener('error', () => this.close());
  }

  /** All that has arrived since the last call, waiting up to `waitMs` for something. */
  async take(waitMs: number): Promise<{ messages: FeedMessage[]; hasOverflowed: boolean; isClosed: boolean }> {
    if (this.#backlog.length === 0 && !this.#hasOverflowed && !this.#isClosed) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, waitMs);
        this.#wake = () => {
          clearTimeout(timer);
          resolve();
        };
      });
    }
    const taken = {
      messages: this.#backlog.map((text): FeedMessage => JSON.parse(text)),
      hasOverflowed: this.#hasOverflowed,
      isClosed: this.#isClosed,
    };
    [this.#backlog, this.#chars, this.#hasOverflowed] = [[], 0, false];
    return taken;
  }

  close(): void {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.close();
    this.#isClosed = true;
    this.#wake();
  }
}

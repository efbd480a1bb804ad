import { EventEmitter, once } from 'node:events';
import type { Answer, Message, Talk } from '../../protocol/talk.ts';

/** What the plane has sent for one lease's agent. Any of it may come again, or late. */
export class Mailbox {
  readonly #messages = new Map<number, Message>();
  readonly #answers = new Map<string, Answer>();
  readonly #events = new EventEmitter();

  receive({ messages, answer }: Talk): void {
    for (const message of messages) this.#messages.set(message.seq, message);
    if (!answer) return;
    this.#answers.set(answer.question.id, answer);
    this.#events.emit('answer');
  }

  /** Oldest first. */
  get messages(): Message[] {
    return [...this.#messages.values()].sort((a, b) => a.seq - b.seq);
  }

  /** Undefined if the signal comes first. */
  async answerTo(questionId: string, signal: AbortSignal): Promise<Answer | undefined> {
    while (!signal.aborted && !this.#answers.has(questionId))
      await once(this.#events, 'answer', { signal }).catch(() => {});
    return signal.aborted ? undefined : this.#answers.get(questionId);
  }
}

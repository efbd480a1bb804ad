// Which of a job's messages its agent's session has.
import { LIMITS } from '../../protocol/limits.ts';
import type { Message } from '../../protocol/talk.ts';
import { cutMiddle } from '../../protocol/text.ts';
import type { Secrets } from '../agents/secrets.ts';
import type { Updater } from '../attempt/context.ts';
import type { Mailbox } from './mailbox.ts';
import { messageMark } from './wording.ts';

export class Messages {
  readonly #heard = new Set<number>();

  constructor(
    private readonly mailbox: Mailbox,
    private readonly updater: Updater,
    private readonly secrets: Secrets,
  ) {}

  get unheard(): Message[] {
    return this.mailbox.messages.filter(({ seq, deliveredAt }) => !deliveredAt && !this.#heard.has(seq));
  }

  /**
   * Those that a session must be told: for one that takes the place of another, all. An agent may have taken a message
   * with nobody left to see it, as when its runner was killed, so the CLI's own record has the last word.
   */
  lackedBy(isReplacement: boolean, record: () => string): Message[] {
    const due = isReplacement ? this.mailbox.messages : this.unheard;
    const held = due.length > 0 ? record() : '';
    const isHeld = (message: Message) => held.includes(messageMark(message));
    for (const { seq } of due.filter(isHeld)) this.heard(seq);
    return due.filter((message) => !isHeld(message));
  }

  heard(seq: number): void {
    const message = this.unheard.find((other) => other.seq === seq);
    if (!message) return;
    this.#heard.add(seq);
    const text = cutMiddle(this.secrets.mask(`Message ${seq} from ${message.by}: ${message.text}`), LIMITS.chunkChars);
    this.updater.output({ type: 'note', tool: 'message', text });
    const [next] = this.unheard;
    this.updater.record({ heard: next ? next.seq - 1 : Math.max(...this.#heard) });
  }
}

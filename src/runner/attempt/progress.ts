// How far a job has come. It is the job's checkpoint, so the next attempt goes on from here after a limit or a crash.
import { z } from 'zod';
import type { Assignment } from '../../protocol/exchange.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { cutMiddle, jsonBytes } from '../../protocol/text.ts';
import type { Updater } from './context.ts';
import { paragraphs } from './prompt.ts';

const SAVED_MESSAGE_CHARS = 4000;

const State = z.object({
  /** What the job's session has yet to be told. When in doubt, telling it twice does less harm. */
  untold: z.enum(['task', 'handover', 'message', 'nothing']).catch('task'),
  /** An agent has answered in this job. A checkpoint that does not say is taken to mean yes. */
  answered: z.boolean().catch(true),
  /** What began the present turn, unless it is the first. */
  message: z.string().optional().catch(undefined),
  stage: z.enum(['work', 'repair', 'verify']).catch('work'),
  /** The agent's last message before the check, for an attempt that has only the check left to do. */
  lastMessage: z.string().optional().catch(undefined),
  /** Checks that have failed. A checkpoint keeps this name. */
  failedRuns: z.int().catch(0),
  /** When the work began on this machine, and at which commit if in a worktree. */
  began: z.object({ at: z.number(), commit: z.string().optional() }).optional().catch(undefined),
  /** The keys of requests that a person has allowed. */
  grants: z
    .object({ once: z.array(z.string()), job: z.array(z.string()) })
    .optional()
    .catch(undefined),
  loop: z
    .object({
      secret: z.string(),
      iterations: z.int(),
      recent: z.array(z.object({ ms: z.number(), changed: z.boolean() })),
    })
    .optional()
    .catch(undefined),
});
type State = z.infer<typeof State>;

export class Progress {
  state: State;

  constructor(
    { checkpoint, folder }: Assignment,
    private readonly updater: Updater,
  ) {
    const state = State.parse(checkpoint ?? { answered: false });
    // A job that has moved here has left its edits behind, so there is nothing yet to verify or repair.
    this.state = folder ? state : { ...state, stage: 'work', message: undefined, began: undefined };
  }

  save(changes: Partial<State>): void {
    this.state = { ...this.state, ...changes };
    this.updater.record({ checkpoint: this.state });
  }

  /** The agent's last message is kept too, if the checkpoint has room for it. */
  beginCheck(said = ''): void {
    const lastMessage = cutMiddle(said, SAVED_MESSAGE_CHARS) || undefined;
    const fits = jsonBytes({ ...this.state, stage: 'verify', lastMessage }) <= LIMITS.checkpointBytes;
    this.save({ stage: 'verify', lastMessage: fits ? lastMessage : undefined });
  }

  /** The session is told this too, after whatever it has yet to be told. */
  addToNextTurn(text: string): void {
    const { untold, message = '' } = this.state;
    if (untold === 'nothing') this.nextTurn(text, {});
    else if (!message.includes(text)) this.save({ message: paragraphs(message, text) });
  }

  /** Begins a round or an iteration, with `message`. */
  nextTurn(message: string, changes: Partial<State>): void {
    this.save({ ...changes, message, untold: 'message', lastMessage: undefined });
  }
}

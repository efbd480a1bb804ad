// A job's talk with its agent, across leases: which session to use, and what that session must be told.
import { z } from 'zod';
import type { Assignment } from '../../protocol/exchange.ts';
import type { Output } from '../../protocol/output.ts';
import { forgetsUnansweredPrompt } from '../agents/adapters.ts';
import { runTurn } from '../agents/run-turn.ts';
import type { TurnRequest, TurnResult } from '../agents/turn.ts';
import type { Facts } from '../spool/lease-files.ts';
import { CONTINUE_PROMPT, handoverPrompt } from './prompt.ts';

/** Where an attempt's news goes. */
export interface Reporter {
  output(output: Output): void;
  record(facts: Facts, withinMs?: number): void;
}

export type TurnSettings = Omit<TurnRequest, 'prompt' | 'resumeSessionId'>;

/** The checkpoint: what the job's session has yet to be told. When in doubt, telling it twice does less harm. */
const Untold = z.enum(['task', 'handover', 'nothing']).catch('task');
type Untold = z.infer<typeof Untold>;

/** Failures that come from the model's API, so the CLI had taken the prompt. */
const API_REFUSALS = ['rate_limit', 'overloaded', 'auth', 'billing'];

export class Conversation {
  private untold: Untold;

  constructor(
    private readonly assignment: Assignment,
    private readonly task: string,
    private readonly settings: TurnSettings,
    private readonly reporter: Reporter,
  ) {
    this.untold = Untold.parse(assignment.checkpoint?.untold);
  }

  /** Takes the job on from where its last lease ended, in its own session if the CLI still knows it. */
  async carryOn(): Promise<TurnResult> {
    const { sessionId, previous, parent } = this.assignment;
    if (sessionId) {
      const resumed = await this.turn(sessionId, this.settings.timeoutMs);
      if (resumed.result !== 'unknown_session') return resumed;
      const reason = `${this.assignment.backend} does not know the session ${sessionId}`;
      const fresh = await this.startAfresh(reason, this.settings.timeoutMs - resumed.elapsedMs);
      return { ...fresh, warnings: [`${reason}, so the job went on in a new one.`, ...fresh.warnings] };
    }
    if (previous || parent) return this.startAfresh('There is no session to resume', this.settings.timeoutMs);
    return this.turn(undefined, this.settings.timeoutMs);
  }

  private startAfresh(reason: string, timeoutMs: number): Promise<TurnResult> {
    this.reporter.record({ sessionId: null });
    this.setUntold('handover');
    const how = this.prompt() === this.task ? '' : ', with a handover note';
    this.reporter.output({ type: 'note', text: `${reason}. Starting a new one${how}.` });
    return this.turn(undefined, timeoutMs);
  }

  private prompt(): string {
    if (this.untold === 'nothing') return CONTINUE_PROMPT;
    return this.untold === 'task' ? this.task : handoverPrompt(this.assignment, this.task);
  }

  private setUntold(untold: Untold): void {
    if (untold !== this.untold) this.reporter.record({ checkpoint: { ...this.assignment.checkpoint, untold } });
    this.untold = untold;
  }

  private async turn(resumeSessionId: string | undefined, timeoutMs: number): Promise<TurnResult> {
    let sessionId: string | undefined;
    const result = await runTurn(
      { ...this.settings, prompt: this.prompt(), resumeSessionId, timeoutMs },
      {
        output: (output) => this.reporter.output(output),
        session: (id) => {
          sessionId = id;
          this.reporter.record({ sessionId });
        },
        answered: () => {
          this.reporter.record({ answered: true });
          this.setUntold('nothing');
        },
      },
    );
    if (result.result !== 'failed') return result;
    if (result.errorKind === 'context') this.reporter.record({ sessionId: null });
    const keptPrompt = API_REFUSALS.includes(result.errorKind) && !forgetsUnansweredPrompt(this.settings.backend);
    if (sessionId && keptPrompt) this.setUntold('nothing');
    return result;
  }
}

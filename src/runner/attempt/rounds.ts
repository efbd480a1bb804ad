// The work of a job, in its folder: the task, then verification and repair in turn until one of them ends it.
import type { Outcome } from '../../protocol/exchange.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { cutMiddle } from '../../protocol/text.ts';
import { runTurn } from '../agents/run-turn.ts';
import type { TurnEnd } from '../agents/turn.ts';
import { autopilot } from './autopilot.ts';
import type { Attempt, TurnSettings } from './context.ts';
import { Conversation } from './conversation.ts';
import type { JobWorktree } from './job-worktree.ts';
import { briefing } from './prompt.ts';
import { verify } from './verification.ts';

export class Rounds {
  /** A shell job has none. */
  private readonly conversation?: Conversation;
  private scriptExitCode?: number;

  constructor(
    private readonly attempt: Attempt,
    private readonly task: string,
    private readonly settings: TurnSettings,
    private readonly worktree?: JobWorktree,
  ) {
    if (settings.backend === 'shell') return;
    this.conversation = new Conversation(attempt, briefing(attempt.assignment, task, worktree?.branch), settings);
  }

  /** What the outcome says of the rounds so far, however they ended. */
  get summary(): Pick<Outcome, 'exitCode' | 'usage' | 'lastMessage'> {
    if (!this.conversation) return { exitCode: this.scriptExitCode };
    const { exitCode, spending, lastMessage } = this.conversation;
    return { exitCode, usage: spending.usage, lastMessage: cutMiddle(lastMessage, LIMITS.messageChars) };
  }

  async run(): Promise<TurnEnd> {
    const { attempt, settings, worktree } = this;
    const { progress, assignment } = attempt;
    for (;;) {
      if (progress.state.stage !== 'verify') {
        const end = await this.work();
        if (end.result !== 'done' || !assignment.payload.verify) return end;
        progress.save({ stage: 'verify' });
      }
      const end = await verify(attempt, settings, worktree);
      if (end) return end;
    }
  }

  private async work(): Promise<TurnEnd> {
    const { attempt, conversation, settings } = this;
    if (conversation) {
      const loops = attempt.assignment.type === 'autopilot' && attempt.progress.state.stage === 'work';
      return loops ? autopilot(attempt, conversation, settings, this.worktree) : conversation.carryOn();
    }
    const turn = await runTurn({ ...settings, prompt: this.task }, { output: attempt.reporter.output });
    this.scriptExitCode = turn.exitCode;
    attempt.warnings.push(...turn.warnings);
    return turn;
  }
}

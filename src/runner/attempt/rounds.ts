// The work of a job, in its folder: the task, then verification and repair in turn until one of them ends it.
import type { Outcome } from '../../protocol/exchange.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { cutMiddle } from '../../protocol/text.ts';
import { ENDED_ON_A_QUESTION } from '../../protocol/work.ts';
import { runTurn } from '../agents/run-turn.ts';
import type { TurnEnd } from '../agents/turn.ts';
import { hasChangedSince } from '../workspace/fingerprint.ts';
import { autopilot } from './autopilot.ts';
import type { Attempt, TurnSettings } from './context.ts';
import { Conversation } from './conversation.ts';
import type { JobWorktree } from './job-worktree.ts';
import { briefing } from './prompt.ts';
import { endsOnQuestion } from './question.ts';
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
    const briefed = briefing(attempt.assignment, task, worktree?.branch, settings.sandbox !== undefined);
    this.conversation = new Conversation(attempt, briefed, settings);
  }

  /** What the outcome says of the rounds so far, however they ended. */
  get summary(): Pick<Outcome, 'exitCode' | 'usage' | 'lastMessage' | 'untouched'> {
    if (!this.conversation) return { exitCode: this.scriptExitCode };
    const { exitCode, spending, untouched } = this.conversation;
    const lastMessage = this.conversation.lastMessage || (this.attempt.progress.state.lastMessage ?? '');
    return { exitCode, untouched, usage: spending.usage, lastMessage: cutMiddle(lastMessage, LIMITS.messageChars) };
  }

  get isParked(): boolean {
    return this.conversation?.talk.questions.isParked === true;
  }

  async run(): Promise<TurnEnd> {
    const { attempt, settings, worktree } = this;
    const { progress, assignment } = attempt;
    // It is saved with the first other news.
    progress.state.began ??= { at: Date.now(), commit: worktree?.lastCommit };
    let end: TurnEnd | undefined;
    let asks = false;
    while (!end) {
      // What the agent does about a message is checked like the rest, and costs no round.
      if (progress.state.stage === 'verify' && this.hasNews) progress.save({ stage: 'repair', untold: 'nothing' });
      if (progress.state.stage !== 'verify') {
        attempt.artifacts.forget();
        const turn = await this.work();
        if (turn.result !== 'done') return turn;
        if (assignment.payload.verify || worktree) progress.beginCheck(this.summary.lastMessage);
      }
      // Before the check, which may leave files of its own.
      asks = await this.asksInsteadOfWorking();
      end = await verify(attempt, settings, worktree);
      if (end?.result !== 'stopped' && this.hasNews) end = undefined;
    }
    const hasCommitted = worktree?.lastCommit !== progress.state.began?.commit;
    if (end.result === 'done' && asks && !hasCommitted) attempt.warnings.push(ENDED_ON_A_QUESTION);
    return end;
  }

  private get hasNews(): boolean {
    return this.conversation?.talk.hasNews === true;
  }

  /** Whether an agent that could write waits for an answer, with nothing changed. In a worktree, git tells that. */
  private async asksInsteadOfWorking(): Promise<boolean> {
    const { folder, protectedPaths, permissions } = this.settings;
    const { began } = this.attempt.progress.state;
    if (!began || permissions === 'read' || !endsOnQuestion(this.conversation?.lastMessage ?? '')) return false;
    return this.worktree !== undefined || !(await hasChangedSince(folder, protectedPaths, began.at));
  }

  private async work(): Promise<TurnEnd> {
    const { attempt, conversation, settings } = this;
    if (conversation) {
      const loops = attempt.assignment.type === 'autopilot' && attempt.progress.state.stage === 'work';
      return loops ? autopilot(attempt, conversation, settings, this.worktree) : conversation.carryOn();
    }
    const turn = await runTurn({ ...settings, prompt: this.task }, { output: attempt.updater.output });
    this.scriptExitCode = turn.exitCode;
    attempt.warnings.push(...turn.warnings);
    return turn;
  }
}

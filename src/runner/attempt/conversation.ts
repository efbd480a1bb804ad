// A job's talk with its agent, across rounds and leases: which session to use, and what that session must be told.
import { LIMITS } from '../../protocol/limits.ts';
import { addUsage } from '../../protocol/usage.ts';
import { ADAPTERS } from '../agents/adapters.ts';
import { Tail } from '../agents/lines.ts';
import { runTurn } from '../agents/run-turn.ts';
import type { TurnEnd, TurnListener } from '../agents/turn.ts';
import type { Attempt, TurnSettings } from './context.ts';
import { CONTINUE_PROMPT, handoverPrompt, paragraphs } from './prompt.ts';
import { Spending } from './spending.ts';

/** Failures that come from the model's API, so the CLI had taken the prompt. */
const API_REFUSALS = ['rate_limit', 'overloaded', 'auth', 'billing'];
/** The quota can wait for the next block of output. */
const QUOTA_WITHIN_MS = 15_000;

export class Conversation {
  readonly spending: Spending;
  /** The agent's running time in this lease. */
  elapsedMs = 0;
  lastMessage = '';
  exitCode?: number;
  /** The end of all that the agent said in its latest turn. */
  said = new Tail(LIMITS.outputChars);
  private sessionId: string | null;

  constructor(
    private readonly attempt: Attempt,
    private readonly task: string,
    private readonly settings: TurnSettings,
  ) {
    this.sessionId = attempt.assignment.sessionId;
    this.spending = new Spending(attempt.assignment);
  }

  /** Takes the present round to its end, in the job's own session if the CLI still knows it. */
  async carryOn(instruction?: string): Promise<TurnEnd> {
    const { assignment, progress, warnings } = this.attempt;
    const { sessionId, spending } = this;
    if (spending.exhausted) return spending.exhausted;
    if (sessionId) {
      const resumed = await this.turn(instruction);
      if (resumed.result !== 'unknown_session') return resumed;
      const reason = `${assignment.backend} does not know the session ${sessionId}`;
      warnings.push(`${reason}, so the job went on in a new one.`);
      this.startAfresh(reason);
    } else if (assignment.previous || assignment.parent || progress.state.message) {
      this.startAfresh('There is no session to resume');
    }
    return this.turn(instruction);
  }

  private startAfresh(reason: string): void {
    this.setSession(null);
    this.attempt.progress.save({ untold: 'handover' });
    const how = this.prompt() === this.task ? '' : ', with a handover note';
    this.attempt.reporter.output({ type: 'note', text: `${reason}. Starting a new one${how}.` });
  }

  private prompt(): string {
    const { untold, message } = this.attempt.progress.state;
    if (untold === 'task') return this.task;
    if (untold === 'handover') return paragraphs(handoverPrompt(this.attempt.assignment, this.task), message);
    return (untold === 'message' && message) || CONTINUE_PROMPT;
  }

  private setSession(sessionId: string | null): void {
    this.sessionId = sessionId;
    this.attempt.reporter.record({ sessionId });
  }

  private markTold(): void {
    const { progress } = this.attempt;
    if (progress.state.untold !== 'nothing') progress.save({ untold: 'nothing' });
  }

  private async turn(instruction?: string): Promise<TurnEnd> {
    const { settings, spending } = this;
    const { reporter, progress, warnings } = this.attempt;
    let hasSession = false;
    let separator = this.lastMessage && '\n\n';
    this.said = new Tail(LIMITS.outputChars);
    const listener: TurnListener = {
      output: (output) => {
        if (output.type === 'text') {
          if (separator) reporter.output({ type: 'text', text: separator });
          separator = '';
          this.said.add(output.text);
        }
        reporter.output(output);
      },
      session: (id) => {
        hasSession = true;
        this.setSession(id);
      },
      answered: () => {
        reporter.record({ answered: true });
        this.markTold();
      },
      usage: (soFar) => reporter.record({ usage: addUsage(spending.usage, soFar) }),
      quota: (quota) => reporter.record({ quota }, QUOTA_WITHIN_MS),
    };
    const turn = await runTurn(
      {
        ...settings,
        prompt: paragraphs(this.prompt(), instruction),
        resumeSessionId: this.sessionId ?? undefined,
        // A later round may rightly change nothing.
        answerOnly: settings.answerOnly || progress.state.message !== undefined,
        usedMs: this.elapsedMs,
        budget: spending.left,
      },
      listener,
    );
    this.elapsedMs += turn.elapsedMs;
    this.lastMessage = turn.lastMessage || this.lastMessage;
    this.exitCode = turn.exitCode;
    warnings.push(...turn.warnings);
    spending.add(turn.usage);
    if (turn.usage) reporter.record({ usage: spending.usage });
    if (turn.result !== 'failed') return turn;
    if (turn.errorKind === 'context') this.setSession(null);
    const keptPrompt =
      API_REFUSALS.includes(turn.errorKind) &&
      settings.backend !== 'shell' &&
      !ADAPTERS[settings.backend].forgetsUnansweredPrompt;
    if (hasSession && keptPrompt) this.markTold();
    return (turn.errorKind === 'budget' && spending.exhausted) || turn;
  }
}

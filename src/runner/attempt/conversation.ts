// A job's talk with its agent, across turns and attempts: which session to use, and what that session must be told.
import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '../../protocol/limits.ts';
import { addUsage } from '../../protocol/usage.ts';
import { adapterOf } from '../agents/adapters.ts';
import { Tail } from '../agents/lines.ts';
import { runTurn } from '../agents/run-turn.ts';
import type { TurnEnd, TurnListener } from '../agents/turn.ts';
import { JobTalk } from '../talk/job-talk.ts';
import { GO_ON_PROMPT } from '../talk/wording.ts';
import type { Attempt, TurnSettings } from './context.ts';
import { CONTINUE_PROMPT, handoverPrompt, paragraphs } from './prompt.ts';
import { endsOnQuestion, hasMarkedQuestion } from './question.ts';
import { Spending } from './spending.ts';

/** Failures that come from the model's API, so the CLI had taken the prompt. */
const API_REFUSALS = ['rate_limit', 'overloaded', 'auth', 'billing'];
/** The quota can wait for the next block of output. */
const QUOTA_WITHIN_MS = 15_000;
/** Time for another process to store the login that it has refreshed, or for an update to finish. */
const RETRY_PAUSE_MS = 2000;

const isHistoryRefused = (end: TurnEnd) => end.result === 'failed' && end.mayPass === 'in_new_session';

/** The turn ran to its end, though perhaps with nothing done for a denial, which a message may be about. */
const hasHadItsSay = (end: TurnEnd) =>
  end.result === 'done' || (end.result === 'failed' && end.errorKind === 'permission');

export class Conversation {
  readonly spending: Spending;
  readonly talk: JobTalk;
  /** The agent's running time in this attempt. */
  elapsedMs = 0;
  lastMessage = '';
  exitCode?: number;
  /** The end of all that the agent said in its latest turn. */
  said = new Tail(LIMITS.outputChars);
  /** Set when a limit has met a job in which no agent has done anything, so that it can start afresh elsewhere. */
  untouched?: true;
  private sessionId: string | null;
  private hasChanged = false;
  /** The last message of the latest turn alone. */
  private closingWords = '';

  constructor(
    private readonly attempt: Attempt,
    private readonly task: string,
    private readonly settings: TurnSettings,
  ) {
    this.sessionId = attempt.assignment.sessionId;
    this.spending = new Spending(attempt.assignment);
    this.talk = new JobTalk(attempt, settings);
  }

  /** Gives the agent its next prompt, and further turns for as long as it has a question or people have news for it. */
  async carryOn(instruction?: string): Promise<TurnEnd> {
    const { talk } = this;
    for (;;) {
      const end = await this.turnWithRetry(instruction);
      if (!hasHadItsSay(end)) return end;
      if (!talk.hasNews && end.result === 'done' && this.endedByAsking()) {
        await talk.questions.askAfterTurn(this.closingWords);
        if (!talk.questions.untold) return { result: 'stopped' };
      }
      if (!talk.hasNews) return end;
      this.attempt.progress.save({ untold: 'nothing' });
    }
  }

  /** After work, a question that is not marked as one is a courtesy, which must not keep the job waiting. */
  private endedByAsking(): boolean {
    const { assignment, progress } = this.attempt;
    if (!assignment.payload.ask) return false;
    const mayBeStuck = !this.hasChanged && this.settings.permissions !== 'read' && progress.state.message === undefined;
    return hasMarkedQuestion(this.closingWords) || (mayBeStuck && endsOnQuestion(this.closingWords));
  }

  /** Once more after a fault that is often gone a moment later. */
  private async turnWithRetry(instruction?: string): Promise<TurnEnd> {
    const { assignment, progress, updater } = this.attempt;
    if (this.spending.exhausted) return this.spending.exhausted;
    const hasPast = assignment.previous || assignment.parent || progress.state.message;
    if (!this.sessionId && hasPast) this.startAfresh('There is no session to resume');
    const end = await this.turnInAnySession(instruction);
    if (end.result !== 'failed' || end.mayPass !== 'on_retry') return end;
    updater.output({ type: 'note', text: `Trying once more after this: ${end.error.split('\n', 1)}` });
    await sleep(RETRY_PAUSE_MS);
    return this.turnInAnySession(instruction);
  }

  /** In the job's own session if that still works, and else in a new one. */
  private async turnInAnySession(instruction?: string): Promise<TurnEnd> {
    const { progress, warnings } = this.attempt;
    const { sessionId } = this;
    const end = await this.turn(instruction);
    const isRefused = isHistoryRefused(end);
    if (!isRefused && end.result !== 'unknown_session') return end;
    const reason = isRefused
      ? `The provider refused the history of the session ${sessionId}`
      : `${this.settings.backend} does not know the session ${sessionId}`;
    this.startAfresh(reason);
    const fresh = await this.turn(instruction);
    // If a new session is refused too, the history was not to blame, and is worth keeping.
    const isRefusedToo = isRefused && fresh.result === 'failed' && progress.state.untold !== 'nothing';
    if (isRefusedToo) this.setSession(sessionId);
    else warnings.push(`${reason}, so the job went on in a new one.`);
    return fresh;
  }

  private startAfresh(reason: string): void {
    this.setSession(null);
    this.attempt.progress.save({ untold: 'handover' });
    const how = this.prompt() === this.task ? '' : ', with a handover note';
    this.attempt.updater.output({ type: 'note', text: `${reason}. Starting a new one${how}.` });
  }

  private prompt(): string {
    const { untold, message } = this.attempt.progress.state;
    if (untold === 'task') return paragraphs(this.task, !this.task.startsWith('/') && message);
    if (untold === 'handover') return paragraphs(handoverPrompt(this.attempt.assignment, this.task), message);
    return (untold === 'message' && message) || CONTINUE_PROMPT;
  }

  private promptWith(news: string): string {
    const isNewsAlone = news && this.attempt.progress.state.untold === 'nothing';
    return isNewsAlone ? paragraphs(news, GO_ON_PROMPT) : paragraphs(this.prompt(), news);
  }

  private setSession(sessionId: string | null): void {
    this.sessionId = sessionId;
    this.attempt.updater.record({ sessionId });
  }

  private async turn(instruction?: string): Promise<TurnEnd> {
    const { settings, spending, talk } = this;
    const { assignment, owner, updater, progress, warnings } = this.attempt;
    await owner.clis.awaitUpdate(settings.backend, settings.signal);
    let hasSession = false;
    let separator = this.lastMessage && '\n\n';
    this.said = new Tail(LIMITS.outputChars);
    const listener: TurnListener = {
      output: (output) => {
        if (output.type === 'text') {
          if (separator) updater.output({ type: 'text', text: separator });
          separator = '';
          this.said.add(output.text);
        }
        updater.output(output);
      },
      session: (id) => {
        hasSession = true;
        this.setSession(id);
      },
      answered: () => {
        updater.record({ answered: true });
        progress.save({ untold: 'nothing', answered: true });
        talk.promptTaken();
      },
      denied: (command) => talk.denied(command),
      changed: () => {
        this.hasChanged = true;
      },
      usage: (soFar) => updater.record({ usage: addUsage(spending.usage, soFar) }),
      quota: (quota) => updater.record({ quota }, QUOTA_WITHIN_MS),
    };
    const { untold, message } = progress.state;
    // A slash command would take them for its arguments, so messages wait until it has begun.
    const isCommand = untold === 'task' && this.task.startsWith('/') && !talk.questions.untold;
    const news = isCommand ? '' : talk.news(this.sessionId);
    const request = {
      ...settings,
      signal: talk.questions.stopped,
      allowedCommands: talk.allowedCommands,
      prompt: paragraphs(this.promptWith(news), instruction),
      resumeSessionId: this.sessionId ?? undefined,
      // A later turn may rightly change nothing.
      answerOnly: settings.answerOnly || message !== undefined || (untold === 'nothing' && talk.hasMessageInPrompt),
      usedMs: this.elapsedMs,
      budget: spending.left,
    };
    const turn = await talk.during((turnTalk) => runTurn({ ...request, talk: turnTalk }, listener));
    if (hasHadItsSay(turn)) talk.promptTaken();
    this.closingWords = turn.lastMessage;
    this.elapsedMs += turn.elapsedMs;
    this.lastMessage = turn.lastMessage || this.lastMessage;
    this.exitCode = turn.exitCode;
    // What a CLI tried on a history that is then given up, such as other models, says nothing of the job.
    if (!isHistoryRefused(turn)) warnings.push(...turn.warnings);
    spending.add(turn.usage);
    if (turn.usage) updater.record({ usage: spending.usage });
    if (turn.result !== 'failed') return turn;
    const hasWork = progress.state.answered || assignment.parent || assignment.payload.resumeSessionId;
    if (turn.errorKind === 'rate_limit' && !hasWork) this.untouched = true;
    if (turn.errorKind === 'context') this.setSession(null);
    const keptPrompt = API_REFUSALS.includes(turn.errorKind) && !adapterOf(settings).forgetsUnansweredPrompt;
    if (hasSession && keptPrompt) {
      progress.save({ untold: 'nothing' });
      talk.promptTaken();
    }
    return (turn.errorKind === 'budget' && spending.exhausted) || turn;
  }
}

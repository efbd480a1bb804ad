// What is known of an agent's turn so far. A CLI's reader tells it each event, in terms that all the CLIs share.
import { capReached } from '../../protocol/budget.ts';
import { SessionId } from '../../protocol/job-request.ts';
import type { ErrorKind } from '../../protocol/job-status.ts';
import { type Complaint, interpret, RetryWatch } from '../failures/retry-watch.ts';
import { runsAnyCommand } from '../sandbox/plan.ts';
import { describeDenial, describeServerFault, failed } from './endings.ts';
import type { TurnContext } from './launch.ts';
import { type Decision, NOBODY_TO_ASK, type Request } from './talk.ts';
import { mayHaveChanged, type ToolCall } from './tool-use.ts';
import type { Quota } from './turn.ts';
import { type Tokens, UsageMeter } from './usage-meter.ts';

/** The CLI's own last word on the turn. */
export type Verdict = { result: 'done' } | { result: 'unknown_session' } | ({ result: 'failed' } & Complaint);

/** How long a CLI may take to exit by itself after its last word. It may still be saving its session. */
const EXIT_GRACE_MS = 3000;
/** How long it may take to go on once its background work has ended. The user's hooks come first. */
const WAKE_GRACE_MS = 60_000;

export class AgentTurn {
  sessionId?: string;
  verdict?: Verdict;
  readonly meter = new UsageMeter();
  answered = false;
  changed = false;
  readonly denials = new Set<string>();
  readonly retries: RetryWatch;
  /** Called when a request is decided, before the CLI is told. */
  beforeAnswer?: () => void;
  readonly #context: TurnContext;
  readonly #openCalls = new Map<string, ToolCall>();
  /** The subjects of calls that were put to `ask`, which has dealt with their denial. */
  readonly #asked = new Set<string>();
  #backgroundWork: string[] = [];
  #exitDueAt = 0;
  #abandoned = false;

  constructor(context: TurnContext) {
    this.#context = context;
    this.retries = new RetryWatch(context.request, context.clock);
  }

  session(id: string): void {
    if (id === this.sessionId || !SessionId.safeParse(id).success) return;
    this.sessionId = id;
    this.#context.listener.session?.(id);
  }

  /** The CLI takes up work, perhaps after a result. If so, it will give another. */
  working(): void {
    if (this.verdict?.result === 'done' && !this.#context.isCutShort) this.verdict = undefined;
  }

  /** The owner's own servers are not the runner's to watch. */
  serverFailed(name: string, status: string): void {
    if (this.#context.request.servers?.[name]) this.warn(describeServerFault(`${name}: ${status}`));
  }

  /** Any sign that the model is answering. */
  progress(): void {
    this.retries.clear();
    this.working();
    if (this.answered) return;
    this.answered = true;
    this.#context.listener.answered?.();
  }

  text(piece: string): void {
    if (!piece) return;
    this.progress();
    this.#context.transcript.text(piece);
  }

  message(text: string): void {
    this.text(text);
    this.#context.transcript.endMessage();
  }

  toolCalled(id: string, call: ToolCall): void {
    if (this.#openCalls.has(id)) return;
    this.progress();
    this.#openCalls.set(id, call);
    this.#context.transcript.endMessage();
    this.#context.transcript.detail('tool', call.subject, call.name);
  }

  toolReturned(id: string, text: string, outcome: 'ok' | 'error' | 'denied'): void {
    const call = this.#openCalls.get(id);
    if (!call) return;
    this.#openCalls.delete(id);
    this.retries.clear();
    this.#context.transcript.detail('tool_result', text, call.name);
    if (outcome === 'denied') this.denied(call);
    if (outcome === 'ok') this.changed ||= mayHaveChanged(call);
    // Between a tool and the next request is the place to stop: an agent that gives its last reply has finished anyway.
    const cap = capReached(this.#context.request.budget, this.meter.streamed);
    if (cap) this.#context.cutShort(failed('budget', `The turn has spent ${cap}.`));
  }

  /** All that the CLI has running in the background, in words. After a result it waits for that, and then goes on. */
  inBackground(work: string[]): void {
    // What ends because we are ending the CLI has not finished.
    if (!this.#context.isCutShort) this.#backgroundWork = work;
  }

  replied(id: string, tokens: Tokens): void {
    const { meter } = this;
    if (meter.reply(id, tokens) && meter.streamed) this.#context.listener.usage?.(meter.streamed);
  }

  quota(quota: Quota | undefined): void {
    if (quota) this.#context.listener.quota?.(quota);
  }

  /** The session has this message. */
  heard(seq: number): void {
    this.#context.request.talk?.heard(seq);
  }

  /**
   * Puts a request to a person, unless it is granted or forbidden already. Never rejects, and no clock runs meanwhile.
   * Abort `withdrawn` if the CLI takes the request back. If the turn is stopped first, this never resolves.
   */
  async ask(request: Request, withdrawn?: AbortSignal): Promise<Decision> {
    const { clock, request: turn } = this.#context;
    if (request.kind === 'permission' && request.call.effect === 'command' && runsAnyCommand(turn))
      return { allow: true, text: '' };
    if (request.kind === 'permission') this.#asked.add(request.call.subject);
    this.progress();
    const decision = turn.talk?.ask ? await clock.pausedFor(turn.talk.ask(request, withdrawn)) : NOBODY_TO_ASK;
    this.#context.markActive();
    this.beforeAnswer?.();
    if (request.kind === 'permission' && decision.isUnasked)
      this.#deny(request.call, decision.isForbidden && decision.text);
    return decision;
  }

  denied(call: ToolCall): void {
    if (!this.#asked.has(call.subject)) this.#deny(call);
  }

  #deny(call: ToolCall, objection?: string): void {
    const { secrets, request, listener, warn } = this.#context;
    const subject = secrets.mask(call.subject);
    const denial = describeDenial({ ...call, subject }, request, objection);
    this.denials.add(denial);
    warn(denial);
    if (call.effect === 'command' && subject === call.subject) listener.denied?.(subject.trim());
  }

  warn(warning: string): void {
    this.#context.warn(warning);
  }

  /** What kind of failure these words of the CLI's tell of. */
  kindOf(text: string): ErrorKind | undefined {
    return interpret({ text }, this.#context.request).kind;
  }

  /** The CLI met an error and says that it will try again, after `waitMs` if it says when. */
  retrying(complaint: Complaint, waitMs?: number): void {
    // What a busy tool prints is not about the model's provider.
    if (this.#openCalls.size > 0 && waitMs === undefined) return;
    const isFirst = !this.retries.latest;
    this.retries.add(complaint, waitMs);
    if (isFirst && this.retries.latest)
      this.#context.transcript.detail('note', `The CLI is retrying: ${complaint.text}`);
  }

  finish(verdict: Verdict): void {
    // What a CLI says once we are ending it, such as "Operation cancelled", is no verdict on its work.
    if (this.#abandoned || this.#context.isCutShort) return;
    this.verdict = verdict;
    this.#exitDueAt = this.#context.clock.elapsedMs + (this.isWaiting ? WAKE_GRACE_MS : EXIT_GRACE_MS);
    if (this.isWaiting) this.#context.transcript.detail('note', `Waiting for: ${this.#backgroundWork.join('; ')}`);
  }

  /** Ends the CLI now, and takes `verdict` as its last word. */
  abandon(verdict: Verdict): void {
    this.finish(verdict);
    this.#abandoned = true;
    this.#context.stop();
  }

  /** It has said that it is done, but for its background work. */
  get isWaiting(): boolean {
    return this.verdict?.result === 'done' && this.#backgroundWork.length > 0;
  }

  tick(): void {
    const { latest, isTooLong } = this.retries;
    const { elapsedMs } = this.#context.clock;
    if (this.isWaiting) this.#exitDueAt = elapsedMs + WAKE_GRACE_MS;
    // A tool may be silent for as long as the time limit allows.
    if (this.isWaiting || this.#openCalls.size > 0) this.#context.markActive();
    if (this.verdict) {
      if (elapsedMs > this.#exitDueAt) this.abandon(this.verdict);
    } else if (latest && isTooLong) this.abandon({ result: 'failed', ...latest });
  }
}

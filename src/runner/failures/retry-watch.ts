// A CLI retries errors by itself. Short retries are left alone. A long one would hold a slot for nothing,
// and so would a CLI that hangs after its last error.
import type { ErrorKind } from '../../protocol/job-status.ts';
import type { TurnRequest } from '../agents/turn.ts';
import type { RunningClock } from '../process/running-clock.ts';
import { explainFailure } from './explain.ts';
import { isConnectionFault } from './kind.ts';
import { isDetail, isStackFrame, withoutFrames } from './stderr.ts';

const PATIENCE_MS = 60_000;
/** For errors that waiting does not mend. It is time enough for a CLI to refresh a login. */
const SHORT_PATIENCE_MS = 10_000;
const NEVER = Number.POSITIVE_INFINITY;
/** Past this, further details of one error are not read. */
const ERROR_CHARS = 4000;

const TRIES_AGAIN = /(?<!before |not |stopped )\b(?:retrying|reconnecting)\b|\bwill retry\b|\battempt \d+ failed/i;
const GAVE_UP = /max(?:imum)? (?:attempts|retries)|giving up|TerminalQuotaError/i;
/** A warning, or the failure of a side request that the CLI does without. */
const CARRIES_ON =
  /^\W{0,3}(?:warn(?:ing)?|info|debug|note|notice|routing|startup)\b|(?<!before )\b(?:falling back|continuing|skipping|ignoring|refreshing|switching to)\b|flushing log|gemini-client-error-generate/i;

/** An error in the CLI's words, with what its structured events said of it. */
export interface Complaint {
  text: string;
  kind?: ErrorKind;
  resetAt?: number;
  modelOnly?: boolean;
}

/** Fills in from the text what the events left open. */
export function interpret(complaint: Complaint, { backend, now, environment }: TurnRequest): Complaint {
  // A CLI prints clock times in the zone of its process.
  const zone = environment.TZ?.replace(/^:/, '') ?? 'system';
  const read = explainFailure({ backend, text: complaint.text, knownKind: complaint.kind, now: now(), zone });
  return {
    text: complaint.text,
    kind: read.kind ?? (isConnectionFault(complaint.text) ? 'overloaded' : undefined),
    resetAt: complaint.resetAt ?? read.retryAt ?? undefined,
    modelOnly: complaint.modelOnly ?? read.modelOnly,
  };
}

interface Trouble {
  latest?: Complaint;
  /** On the running clock, as is `giveUpAt`. */
  firstRetryAt?: number;
  giveUpAt: number;
}

const NO_TROUBLE: Trouble = { giveUpAt: NEVER };

export class RetryWatch {
  #trouble = NO_TROUBLE;
  /** The newest error with the frames and fields printed below it. Each of them can change its reading. */
  #printed = '';
  #beforePrinted = NO_TROUBLE;
  readonly #request: TurnRequest;
  readonly #clock: RunningClock;

  constructor(request: TurnRequest, clock: RunningClock) {
    this.#request = request;
    this.#clock = clock;
  }

  /** The error that the CLI last met, if it has not answered since. */
  get latest(): Complaint | undefined {
    return this.#trouble.latest;
  }

  get isTooLong(): boolean {
    return this.#clock.elapsedMs >= this.#trouble.giveUpAt;
  }

  add(raw: Complaint, announcedWaitMs?: number): void {
    const continues = this.#printed && (!raw.text || isDetail(raw.text) || isStackFrame(raw.text));
    if (continues && this.#printed.length > ERROR_CHARS) return;
    if (!continues) this.#beforePrinted = this.#trouble;
    this.#printed = continues ? `${this.#printed}\n${raw.text}` : raw.text;
    this.#trouble = this.#weigh({ ...raw, text: this.#printed }, this.#beforePrinted, announcedWaitMs);
  }

  clear(): void {
    this.#trouble = NO_TROUBLE;
    this.#printed = '';
  }

  #weigh(error: Complaint, before: Trouble, announcedWaitMs?: number): Trouble {
    const [headline = ''] = error.text.split('\n', 1);
    const isRetry = announcedWaitMs !== undefined || (TRIES_AGAIN.test(headline) && !GAVE_UP.test(headline));
    if (!isRetry && CARRIES_ON.test(headline)) return before;
    let complaint = interpret(error, this.#request);
    // One error may come as several lines, each with a part of the story.
    if (isRetry && !complaint.kind) complaint = interpret({ ...error, kind: before.latest?.kind }, this.#request);
    if (!complaint.kind) return before;

    const [elapsed, now] = [this.#clock.elapsedMs, this.#request.now()];
    const earlier = before.latest?.kind === complaint.kind ? before.latest : undefined;
    const text = withoutFrames(error.text).join('\n') || error.text;
    const fullest = earlier && earlier.text.length > text.length ? earlier : { ...complaint, text };
    const resetAt = complaint.resetAt ?? (announcedWaitMs === undefined ? earlier?.resetAt : now + announcedWaitMs);
    const latest = { ...fullest, resetAt };
    const waitMs = Math.max(0, (resetAt ?? now) - now);
    const patience =
      complaint.kind === 'rate_limit' || complaint.kind === 'overloaded' ? PATIENCE_MS : SHORT_PATIENCE_MS;

    if (isRetry) {
      const { firstRetryAt = elapsed } = before;
      // Silence after a short retry may be the model thinking, so it is left to the inactivity limit.
      return { latest, firstRetryAt, giveUpAt: elapsed + waitMs - firstRetryAt > patience ? elapsed : NEVER };
    }
    // A lost connection may be to anything, so it is no reason to stop a CLI.
    if (complaint.kind === 'overloaded' && isConnectionFault(text)) return { latest, ...before };
    const giveUpAt = waitMs > patience ? elapsed : elapsed + SHORT_PATIENCE_MS;
    return { ...before, latest, giveUpAt: Math.min(before.giveUpAt, giveUpAt) };
  }
}

// A CLI retries errors by itself. Short retries are left alone. A long one would hold a slot for nothing.
import type { ErrorKind } from '../../protocol/job-status.ts';
import { explainFailure } from '../failures/explain.ts';
import { isConnectionFault } from '../failures/kind.ts';
import type { RunningClock } from '../process/running-clock.ts';
import type { TurnRequest } from './turn.ts';

const PATIENCE_MS = 60_000;
/** For errors that waiting does not mend. It is time enough for a CLI to refresh a login. */
const SHORT_PATIENCE_MS = 10_000;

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
  const read = explainFailure({ backend, text: complaint.text, now: now(), zone });
  return {
    text: complaint.text,
    kind: complaint.kind ?? read.kind ?? (isConnectionFault(complaint.text) ? 'overloaded' : undefined),
    resetAt: complaint.resetAt ?? read.retryAt ?? undefined,
    modelOnly: complaint.modelOnly ?? read.modelOnly,
  };
}

export class RetryWatch {
  /** The error that the CLI is retrying now. */
  latest?: Complaint;
  #since = 0;
  #giveUpAt = Number.POSITIVE_INFINITY;
  readonly #request: TurnRequest;
  readonly #clock: RunningClock;

  constructor(request: TurnRequest, clock: RunningClock) {
    this.#request = request;
    this.#clock = clock;
  }

  add(raw: Complaint, announcedWaitMs?: number): void {
    const complaint = interpret(raw, this.#request);
    if (!complaint.kind) return;
    const [elapsed, now] = [this.#clock.elapsedMs, this.#request.now()];
    if (!this.latest) this.#since = elapsed;
    // One error may come as several lines, each with a part of the story.
    const earlier = this.latest?.kind === complaint.kind ? this.latest : undefined;
    const fullest = earlier && earlier.text.length > complaint.text.length ? earlier : complaint;
    const resetAt = complaint.resetAt ?? (announcedWaitMs === undefined ? earlier?.resetAt : now + announcedWaitMs);
    this.latest = { ...fullest, resetAt };

    const patience =
      complaint.kind === 'rate_limit' || complaint.kind === 'overloaded' ? PATIENCE_MS : SHORT_PATIENCE_MS;
    const nextTryAt = elapsed + Math.max(0, (resetAt ?? now) - now);
    if (nextTryAt - this.#since > patience) this.#giveUpAt = elapsed;
    // From a CLI that announces every retry, silence means that the last one worked and the model is writing.
    else this.#giveUpAt = announcedWaitMs === undefined ? nextTryAt + patience : Number.POSITIVE_INFINITY;
  }

  clear(): void {
    this.latest = undefined;
    this.#giveUpAt = Number.POSITIVE_INFINITY;
  }

  get isTooLong(): boolean {
    return this.#clock.elapsedMs >= this.#giveUpAt;
  }
}

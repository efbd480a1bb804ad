import { quoted } from '../../../protocol/fields.ts';
import { RUN_LIMITS } from '../../../protocol/runs/limits.ts';
import type { StepResult } from './messages.ts';

/**
 * Matches steps to results by key. Results are handed out one for each pass of the event loop and in the journal's order, so a
 * race has the same winner in every replay.
 */
export class Replay {
  /** The last event whose result the process has been given. */
  afterSeq = 0;
  /** The time of that event. */
  afterTime?: string;
  readonly #keys = new Set<string>();
  readonly #results = new Map<string, StepResult>();
  readonly #waiting = new Map<string, (result: StepResult) => void>();
  /** Results that a step waits for, the earliest last. */
  readonly #ready: StepResult[] = [];
  #isHandingOut = false;
  #heldAfter = Infinity;

  get isWaiting(): boolean {
    return this.#waiting.size > 0;
  }

  claim(key: string): void {
    if (this.#keys.has(key)) {
      throw new Error(
        `The step key ${quoted(key)} is used twice. Give each step its own: in a loop, add the round's number.`,
      );
    }
    if (this.#keys.size >= RUN_LIMITS.steps) {
      throw new Error(`A run can have ${RUN_LIMITS.steps} steps and log lines. Split the work into several runs.`);
    }
    this.#keys.add(key);
  }

  /** Keeps back the results of later events, until it is called with `Infinity`. */
  holdAfter(seq: number): void {
    this.#heldAfter = seq;
    this.#startHandingOut();
  }

  resultOf(key: string): Promise<StepResult> {
    return new Promise((resolve) => {
      this.#waiting.set(key, resolve);
      this.#match(key);
    });
  }

  add(result: StepResult): void {
    this.#results.set(result.key, result);
    this.#match(result.key);
  }

  #match(key: string): void {
    const result = this.#results.get(key);
    if (!result || !this.#waiting.has(key)) return;
    this.#results.delete(key);
    this.#ready.splice(this.#ready.findLastIndex(({ seq }) => seq > result.seq) + 1, 0, result);
    this.#startHandingOut();
  }

  #startHandingOut(): void {
    if (!this.#isHandingOut) setImmediate(this.#handOut);
    this.#isHandingOut = true;
  }

  #handOut = (): void => {
    const result = (this.#ready.at(-1)?.seq ?? 0) > this.#heldAfter ? undefined : this.#ready.pop();
    this.#isHandingOut = result !== undefined;
    if (!result) return;
    if (result.seq > this.afterSeq) [this.afterSeq, this.afterTime] = [result.seq, result.at];
    this.#waiting.get(result.key)?.(result);
    this.#waiting.delete(result.key);
    setImmediate(this.#handOut);
  };
}

// What a run's journal says of the steps that its process gave no key.
import type { DeliveredEvent } from '../../protocol/runs/exchange.ts';
import type { RecordedStep } from './process/messages.ts';

export class KeylessSteps {
  readonly #steps = new Map<string, RecordedStep & { afterSeq: number }>();
  readonly #resultSeqs = new Map<string, number>();

  /** In the order in which they were first asked for. */
  get all(): RecordedStep[] {
    return [...this.#steps.values()];
  }

  take({ type, data, seq }: DeliveredEvent): void {
    if (type === 'EFFECT_REQUESTED' && data.fingerprint) {
      const { key, fingerprint, afterSeq } = data;
      this.#steps.set(key, { key, fingerprint, afterSeq, seq: this.#steps.get(key)?.seq ?? seq });
    }
    if (type === 'EFFECT_RESOLVED') this.#resultSeqs.set(data.key, seq);
    if (type === 'RUN_RESUMED') this.#reopen(new Set(data.reopened.map(({ key }) => key)));
  }

  #reopen(keys: Set<string>): void {
    const firstFailure = Math.min(...[...keys].map((key) => this.#resultSeqs.get(key) ?? Infinity));
    for (const step of this.#steps.values()) {
      step.isReopened ||= keys.has(step.key);
      step.followedFailure ||= step.afterSeq >= firstFailure;
    }
  }
}

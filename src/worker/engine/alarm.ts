/**
 * The Durable Object's one alarm. It is only ever brought forward: a deadline that moves back, as one does with each
 * heartbeat, would otherwise cost a write each time. An alarm that rings early finds nothing to do and sets the next.
 */
export class Alarm {
  #setFor: number | null = null;

  constructor(private readonly storage: DurableObjectStorage) {}

  async read(): Promise<void> {
    this.#setFor = await this.storage.getAlarm();
  }

  /** Never rejects, since what a cycle has committed stands. The next cycle, or the cron trigger, tries again. */
  async ringBy(at: number): Promise<void> {
    if (at === Infinity) return;
    try {
      if (this.#setFor !== null && this.#setFor <= at) return;
      this.#setFor = at;
      // The runtime refuses a time before 1970, which a user's `retryAt` can be.
      await this.storage.setAlarm(Math.max(at, Date.now()));
    } catch (error) {
      this.forget();
      console.error('[plane] The alarm could not be set:', error);
    }
  }

  /** The alarm has rung, or may have been lost. The next deadline sets it anew. */
  forget(): void {
    this.#setFor = null;
  }
}

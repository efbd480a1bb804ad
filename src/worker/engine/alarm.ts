/**
 * The Durable Object's one alarm. It is only ever brought forward: a deadline that moves back, as one does with each
 * heartbeat, would otherwise cost a write each time. An alarm that rings early finds nothing to do and sets the next.
 */
export class Alarm {
  #setFor: number | null | undefined;

  constructor(private readonly storage: DurableObjectStorage) {}

  /** Never rejects, since what a turn has committed stands. The next turn, or the cron trigger, tries again. */
  async ringBy(at: number): Promise<void> {
    if (at === Infinity) return;
    try {
      if (this.#setFor === undefined) this.#setFor = await this.storage.getAlarm();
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

/**
 * The Durable Object's one alarm. It is only ever brought forward: a deadline that moves back, as one does with each
 * heartbeat, would otherwise cost a write each time. An alarm that rings early finds nothing to do and sets the next.
 */
export class Alarm {
  #setFor: number | null | undefined;

  constructor(private readonly storage: DurableObjectStorage) {}

  async ringBy(at: number): Promise<void> {
    if (at === Infinity) return;
    if (this.#setFor === undefined) this.#setFor = await this.storage.getAlarm();
    if (this.#setFor !== null && this.#setFor <= at) return;
    this.#setFor = at;
    // The runtime refuses a time before 1970, which a user's `retryAt` can be.
    await this.storage.setAlarm(Math.max(at, Date.now()));
  }

  /** The alarm has rung, or may have been lost. The next deadline sets it anew. */
  forget(): void {
    this.#setFor = null;
  }
}

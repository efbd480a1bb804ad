const TICK_MS = 100;
/** A tick this late means that the machine slept or that this process was paused. */
const PAUSE_MS = 1000;

/** Counts the time for which this process really ran. */
export class RunningClock {
  #counted = 0;
  #pauses = 0;
  #lastTick = performance.now();
  readonly #timer: NodeJS.Timeout;

  constructor(onTick: () => void) {
    this.#timer = setInterval(() => {
      this.#count();
      onTick();
    }, TICK_MS);
  }

  get elapsedMs(): number {
    if (this.#pauses > 0) return this.#counted;
    const sinceTick = performance.now() - this.#lastTick;
    return this.#counted + (sinceTick > PAUSE_MS ? TICK_MS : sinceTick);
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  /** Stands still until `wait` settles. It still ticks. */
  async pausedFor<Result>(wait: Promise<Result>): Promise<Result> {
    this.#count();
    this.#pauses++;
    try {
      return await wait;
    } finally {
      this.#count();
      this.#pauses--;
    }
  }

  #count(): void {
    this.#counted = this.elapsedMs;
    this.#lastTick = performance.now();
  }
}

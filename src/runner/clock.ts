import prettyMs from 'pretty-ms';
import type { Log } from './log.ts';

const WORTH_A_WARNING_MS = 60_000;

/** The plane's time, so that a wrong clock on this machine moves no reset. */
export class PlaneClock {
  private offsetMs = 0;
  private hasWarned = false;

  constructor(private readonly log: Log) {}

  readonly now = (): number => Date.now() + this.offsetMs;

  /** The plane read `planeNow` between `sentAt` and now. The offset moves only as far as that proves it wrong. */
  observe(planeNow: number, sentAt: number): void {
    this.offsetMs = Math.min(Math.max(this.offsetMs, planeNow - Date.now()), planeNow - sentAt);
    if (this.hasWarned || Math.abs(this.offsetMs) < WORTH_A_WARNING_MS) return;
    this.hasWarned = true;
    const gap = `${prettyMs(Math.abs(this.offsetMs), { unitCount: 2 })} ${this.offsetMs > 0 ? 'behind' : 'ahead of'}`;
    this.log.warn(`This machine's clock is ${gap} the plane's. Jobs go by the plane's, but do turn on time sync.`);
  }
}

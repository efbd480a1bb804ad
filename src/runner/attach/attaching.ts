import { mkdirSync, unwatchFile, watchFile } from 'node:fs';
import type { Exchange } from '../../protocol/exchange.ts';
import { cutEnd } from '../../protocol/text.ts';
import type { HeldLease } from '../leases/held-lease.ts';
import { Claim, claimsFolder } from './claims.ts';
import { Takeover } from './takeover.ts';

const WATCH_INTERVAL_MS = 200;

/** Stops the agent of a job that a person has claimed, and tells the plane, which gives the job a lease to wait under. */
export class Attaching {
  readonly #folder: string;
  readonly #closing = new AbortController();

  constructor(runnerFolder: string) {
    this.#folder = claimsFolder(runnerFolder);
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
  }

  takeoverOf(jobId: string): Takeover {
    return new Takeover(this.#folder, jobId, this.#closing.signal);
  }

  /** Calls `onChange` whenever a claim comes or goes, until the returned function is called. */
  watch(leases: () => HeldLease[], onChange: () => void): () => void {
    const notice = () => {
      this.statement(leases());
      onChange();
    };
    watchFile(this.#folder, { interval: WATCH_INTERVAL_MS }, notice);
    return () => unwatchFile(this.#folder, notice);
  }

  statement(leases: HeldLease[]): Exchange['attached'] {
    const claims = Claim.allIn(this.#folder).filter(({ isLive }) => isLive);
    const attached = claims.map(({ jobId, by, stage }) => ({
      jobId,
      by: cutEnd(by, 100),
      isInside: stage === 'holds',
    }));
    for (const { jobId, by } of attached) {
      const working = leases.filter(({ lease, takeover }) => lease.jobId === jobId && takeover?.phase === 'working');
      for (const held of working) held.stopper.abort(`It was paused for ${by}.`);
    }
    return attached.length > 0 ? attached : undefined;
  }

  /** A runner that shuts down waits for nobody. */
  close(): void {
    this.#closing.abort();
  }
}

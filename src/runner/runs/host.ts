import { randomUUID } from 'node:crypto';
import type { RunOrder, RunStatement } from '../../protocol/runs/exchange.ts';
import { RUN_LIMITS } from '../../protocol/runs/limits.ts';
import type { Log } from '../log.ts';
import type { Owner } from '../owner/owner.ts';
import { HeldRun } from './held-run.ts';
import type { KeptFolders } from './kept-folders.ts';

/** What a runner gives the runs that it holds. */
export interface Hosting {
  owner: Owner;
  stateFolder: string;
  log: Log;
  folders: KeptFolders;
  /** There may be something to tell the plane. */
  changed(): void;
}

/** With the largest message on top of it, this leaves an exchange room for the jobs' updates. */
const STATEMENT_BYTES = 500_000;

/** The runs that a runner holds, and their part of its exchanges. */
export class RunHost {
  readonly #instance = randomUUID();
  readonly #held = new Map<string, HeldRun>();
  readonly #dropping = new Set<Promise<void>>();
  readonly #hosting: Hosting;
  /** The plane has more runs for it than it has room for. */
  #isCrowded = false;
  #isClosed = false;

  constructor(hosting: Hosting) {
    const changed = () => {
      if (this.#isCrowded) queueMicrotask(() => this.#makeRoom());
      hosting.changed();
    };
    this.#hosting = { ...hosting, changed };
  }

  get hasNews(): boolean {
    return [...this.#held.values()].some((run) => run.hasNews);
  }

  statement(): RunStatement {
    let room = STATEMENT_BYTES;
    const reports = [...this.#held.values()].map((run) => {
      const { update, bytes } = run.update(room);
      room -= bytes;
      return update;
    });
    return { instance: this.#instance, reports };
  }

  /** `orders` are all the runs that it may hold. */
  answered(orders: RunOrder[]): void {
    if (this.#isClosed || !this.#hosting.owner.settings.shell) return;
    this.#hosting.owner.processFiles = orders.map(({ entry }) => entry);
    const leases = new Map(orders.map(({ runId, lease }) => [runId, lease]));
    for (const run of this.#held.values()) if (leases.get(run.order.runId) !== run.order.lease) this.#drop(run);
    for (const order of orders) {
      if (this.#held.size < RUN_LIMITS.processes && !this.#held.has(order.runId)) {
        this.#held.set(order.runId, new HeldRun(order, this.#hosting));
      }
    }
    this.#isCrowded = orders.length > this.#held.size;
    this.pushed(orders);
  }

  pushed(orders: RunOrder[]): void {
    for (const order of orders) {
      const run = this.#held.get(order.runId);
      if (run?.order.lease === order.lease) run.takeOrder(order);
    }
  }

  /** Resolves once no process or hook is left. The runs go on at the runner's next start. */
  async close(): Promise<void> {
    this.#isClosed = true;
    this.#hosting.folders.close();
    for (const run of this.#held.values()) this.#drop(run);
    await Promise.all(this.#dropping);
  }

  #makeRoom(): void {
    for (const run of this.#held.values()) run.unloadIfIdle();
  }

  #drop(run: HeldRun): void {
    this.#held.delete(run.order.runId);
    const dropped: Promise<void> = run.drop().then(() => void this.#dropping.delete(dropped));
    this.#dropping.add(dropped);
  }
}

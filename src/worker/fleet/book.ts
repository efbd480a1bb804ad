import type { Runner } from '../../protocol/runner.ts';
import { insertRows } from '../db/bulk.ts';
import type { Write } from '../db/database.ts';
import { type Cycle, type Part, perCycle } from '../engine/cycle.ts';
import { liveState } from '../engine/memory.ts';
import { liveJobs } from '../jobs/live.ts';
import { runnerRecord } from './record.ts';
import { type RunnerRow, runners } from './schema.ts';
import { allRunners, deleteRunner } from './store.ts';
export const runnersInMemory = liveState(
  (db) => [allRunners(db)],
  ([rows]) => new Map(rows.map((runner) => [runner.name, runner])),
);

/** The runners, and what one cycle changes of them. */
class FleetBook implements Part {
  readonly changed = new Set<RunnerRow>();
  /** Those that have a later heartbeat, which is not written. */
  readonly heard = new Set<RunnerRow>();
  /** Those that turned online or offline. */
  readonly flipped = new Set<RunnerRow>();
  /** The names of those that get a reply from this cycle, and so need no push. */
  readonly exchanging = new Set<string>();
  readonly #byName: Map<string, RunnerRow>;

  constructor(private readonly cycle: Cycle) {
    this.#byName = cycle.memory.of(runnersInMemory);
  }

  get all(): RunnerRow[] {
    return [...this.#byName.values()];
  }

  named(name: string | null): RunnerRow | undefined {
    return this.#byName.get(name ?? '');
  }

  isOffline = (name: string): boolean => !this.named(name)?.online;

  heardAt = ({ name, lastHeartbeatAt }: RunnerRow): number =>
    Math.max(lastHeartbeatAt, this.cycle.switchboard.heardAt(name));

  record = (runner: RunnerRow): Runner =>
    runnerRecord(
      { ...runner, lastHeartbeatAt: this.heardAt(runner) },
      liveJobs(this.cycle).runningOn(runner.name).size,
    );

  change(runner: RunnerRow, fields: Partial<RunnerRow>): void {
    if (fields.online !== undefined && fields.online !== runner.online) this.flipped.add(runner);
    const stored = { lastHeartbeatAt: this.heardAt(runner), ...(fields.online === false && { isQuiet: false }) };
    this.#byName.set(runner.name, Object.assign(runner, stored, fields));
    this.changed.add(runner);
  }

  remove({ name }: RunnerRow): void {
    this.#byName.delete(name);
    this.cycle.write(deleteRunner(this.cycle.db, name));
  }

  writes(): Write[] {
    return insertRows(this.cycle.db, runners, [...this.changed], 'name');
  }

  committed(): void {
    for (const { name, online } of this.flipped) console.log(`[runner] ${name} is ${online ? 'online' : 'offline'}`);
  }
}

export const fleetOf = perCycle((cycle) => new FleetBook(cycle));

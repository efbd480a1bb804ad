import { quoted } from '../../protocol/fields.ts';
import { problem } from '../../protocol/problem.ts';
import { insertRows } from '../db/bulk.ts';
import type { Write } from '../db/database.ts';
import { type Cycle, type Part, perCycle } from '../engine/cycle.ts';
import { liveState } from '../engine/memory.ts';
import { fleetOf } from '../fleet/book.ts';
import { topicsOf } from '../streams/topics.ts';
import { type ChangeRow, changePatches, changes } from './schema.ts';
import { changesWithIds, landingChanges } from './store.ts';

export const landingInMemory = liveState(
  (db) => [landingChanges(db)],
  ([rows]) => new Map(rows.map((change) => [change.id, change])),
);

/** What one cycle reads and changes of changes. As with jobs, its commands share one object a change. */
class ChangeBook implements Part {
  /** By the id of the change. One statement stores them, however many branches a person has moved. */
  readonly patches = new Map<string, typeof changePatches.$inferSelect>();
  readonly #known = new Map<string, ChangeRow>();
  readonly #changed = new Set<ChangeRow>();
  readonly #landing: Map<string, ChangeRow>;
  /** For each runner whose list has moved, the revision that D1 has. */
  readonly #storedRevisions = new Map<string, number>();

  constructor(private readonly cycle: Cycle) {
    this.#landing = cycle.memory.of(landingInMemory);
  }

  get landing(): ChangeRow[] {
    return [...this.#landing.values()];
  }

  /** All that are at hand without a query. */
  get all(): ChangeRow[] {
    return [...new Set([...this.#known.values(), ...this.#landing.values()])];
  }

  get changed(): ChangeRow[] {
    return [...this.#changed];
  }

  known(id: string | null): ChangeRow | undefined {
    return this.#known.get(id ?? '') ?? this.#landing.get(id ?? '');
  }

  /** Those of the changes that it is stacked on which are `known`. */
  parentsOf({ stackedOn }: ChangeRow): ChangeRow[] {
    return stackedOn.flatMap((id) => this.known(id) ?? []);
  }

  adopt = (row: ChangeRow): ChangeRow => {
    const change = this.known(row.id) ?? row;
    this.#known.set(change.id, change);
    return change;
  };

  /** Makes those of the changes that exist `known`. */
  async read(ids: string[]): Promise<void> {
    const unknown = [...new Set(ids)].filter((id) => !this.known(id));
    if (unknown.length > 0) for (const row of await changesWithIds(this.cycle.db, unknown)) this.adopt(row);
  }

  async find(id: string): Promise<ChangeRow> {
    await this.read([id]);
    const change = this.known(id);
    if (!change) throw problem('not_found', `No change has the id ${quoted(id)}. See them with: bifrost changes`);
    return change;
  }

  /** For what its runner need not hear of. */
  annotate(change: ChangeRow, fields: Partial<ChangeRow>): void {
    this.#changed.add(Object.assign(this.adopt(change), fields, { updatedAt: this.cycle.now }));
    if (change.state === 'landing') this.#landing.set(change.id, change);
    else this.#landing.delete(change.id);
    topicsOf(this.cycle).add('changes');
  }

  change(change: ChangeRow, fields: Partial<ChangeRow>): void {
    this.annotate(change, fields);
    const runner = fleetOf(this.cycle).named(change.runnerName);
    if (!runner || this.#storedRevisions.has(runner.name)) return;
    const stored = runner.changesRevision ?? 0;
    this.#storedRevisions.set(runner.name, stored);
    fleetOf(this.cycle).change(runner, { changesRevision: stored + 1 });
  }

  /** That of the runner's list as a read of D1 shows it. */
  storedRevision(runner: string): number {
    return this.#storedRevisions.get(runner) ?? fleetOf(this.cycle).named(runner)?.changesRevision ?? 0;
  }

  writes(): Write[] {
    const { db } = this.cycle;
    return [
      ...insertRows(db, changes, [...this.#changed], 'seq'),
      ...insertRows(db, changePatches, [...this.patches.values()], 'changeId'),
    ];
  }

  committed(): void {
    for (const name of this.#storedRevisions.keys()) {
      const canHear = fleetOf(this.cycle).named(name)?.profile.capabilities?.includes('landing');
      if (canHear) this.cycle.switchboard.push(name, { changesHaveMoved: true });
    }
  }
}

export const changesOf = perCycle((cycle) => new ChangeBook(cycle));

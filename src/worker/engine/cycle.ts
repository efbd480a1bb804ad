import type { SQLiteTable } from 'drizzle-orm/sqlite-core';
import type { PlaneVariables } from '../../protocol/plane-settings.ts';
import { insertRows } from '../db/bulk.ts';
import { commit, type Database, type Write } from '../db/database.ts';
import type { Loop } from './loop.ts';
import type { Memory } from './memory.ts';
import type { Switchboard } from './switchboard.ts';

/** What one feature gathers during a cycle. */
export interface Part {
  writes?(): Write[] | Promise<Write[]>;
  committed?(): void;
}

/** Gives each cycle its own of what `make` makes, from when it first asks. */
export const perCycle =
  <Made extends object>(make: (cycle: Cycle) => Made & Part) =>
  (cycle: Cycle): Made =>
    cycle.part(make);

/** One group of changes, made in memory by commands and duties, and committed to D1 as one transaction. */
export class Cycle {
  readonly now = Date.now();
  /** The name of the person's token, while that person's commands run. Null for a runner's, and for duties. */
  by: string | null = null;
  readonly db: Database;
  hasGuessed = false;
  readonly switchboard: Switchboard;
  readonly variables: PlaneVariables;
  readonly #parts = new Map<object, Part>();
  readonly #inserts = new Map<SQLiteTable, object[]>();
  readonly #writes: Write[] = [];
  readonly #effects: (() => void)[] = [];

  constructor(
    /** Slow work, which no cycle may wait for, hands its result to a later one with `loop.run`. */
    readonly loop: Loop,
    readonly memory: Memory,
    private readonly mayGuess: boolean,
  ) {
    this.db = loop.db;
    this.switchboard = loop.switchboard;
    this.variables = loop.variables;
  }

  part<Made extends object>(make: (cycle: Cycle) => Made & Part): Made {
    if (!this.#parts.has(make)) this.#parts.set(make, make(this));
    return this.#parts.get(make) as Made;
  }

  /**
   * Whether a command may leave out a read that nearly always finds nothing, because a constraint would refuse the
   * commit otherwise. If one does, the cycle begins again, and then this says no.
   */
  guess(): boolean {
    this.hasGuessed ||= this.mayGuess;
    return this.mayGuess;
  }

  /** The new rows of a table, to read or add to. One statement inserts them all. */
  newRows<Table extends SQLiteTable>(table: Table): Table['$inferSelect'][] {
    if (!this.#inserts.has(table)) this.#inserts.set(table, []);
    return this.#inserts.get(table) as Table['$inferSelect'][];
  }

  /** These follow the parts' writes and the new rows. */
  write(...writes: Write[]): void {
    this.#writes.push(...writes);
  }

  /** Runs once the cycle is in D1, and before the next one changes anything. */
  afterCommit(effect: () => void): void {
    this.#effects.push(effect);
  }

  /** For a duty that has done only part of its work. */
  goOnAtOnce(): void {
    this.afterCommit(() => this.loop.wake());
  }

  /** If there is anything to write, `guard` goes first, and can refuse it all. */
  async commit(guard: Write): Promise<void> {
    const { db } = this;
    const ofParts: Write[][] = [];
    for (const part of this.#parts.values()) ofParts.push((await part.writes?.()) ?? []);
    const inserts = [...this.#inserts].flatMap(([table, rows]) => insertRows(db, table, rows as never));
    const writes = [...ofParts.flat(), ...inserts, ...this.#writes];
    if (writes.length > 0) this.loop.databaseBytes = await commit(db, [guard, ...writes]);
    for (const part of this.#parts.values()) part.committed?.();
    for (const effect of this.#effects) effect();
  }
}

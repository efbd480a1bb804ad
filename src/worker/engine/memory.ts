import type { BatchItem, BatchResponse } from 'drizzle-orm/batch';
import type { Database } from '../db/database.ts';

export type Query = BatchItem<'sqlite'>;

/** A piece of D1 that the coordinator keeps in memory. It must not grow with history or backlog. */
export interface LiveState<State = unknown> {
  queries(db: Database): readonly Query[];
  build(results: never): State;
}

export const liveState = <const Queries extends readonly Query[], State>(
  queries: (db: Database) => Queries,
  build: (results: BatchResponse<Queries>) => State,
): LiveState<State> => ({ queries, build });

/** The coordinator's copy of the live part of D1. It is thrown away at the first doubt, and read again. */
export class Memory {
  private constructor(private readonly states: Map<LiveState, unknown>) {}

  /** In one transaction, so that all of it is of one instant. */
  static async read(db: Database, wanted: LiveState[]): Promise<Memory> {
    const asked = wanted.map((state) => ({ state, queries: state.queries(db) }));
    const results = [...(await db.batch(asked.flatMap(({ queries }) => queries) as [Query]))];
    return new Memory(
      new Map(asked.map(({ state, queries }) => [state, state.build(results.splice(0, queries.length) as never)])),
    );
  }

  of<State>(state: LiveState<State>): State {
    if (!this.states.has(state)) throw new Error("A live state or timer is missing from its folder's feature.ts.");
    return this.states.get(state) as State;
  }
}

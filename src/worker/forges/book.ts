// There are few forges, so the coordinator keeps them all once it has needed them.
import { isSameRepository } from '../../protocol/repo-url.ts';
import { insertRows } from '../db/bulk.ts';
import { type Cycle, perCycle } from '../engine/cycle.ts';
import { liveState } from '../engine/memory.ts';
import { type ForgeRow, forges } from './schema.ts';
import { allForges, forgeTimer } from './store.ts';

/** News that comes in a burst shares one visit. */
export const GATHERING_MS = 300;

export const forgesInMemory = liveState(
  () => [],
  (): { read?: Promise<Map<string, ForgeRow>> } => ({}),
);

export function forgesOf({ memory, db }: Cycle): Promise<Map<string, ForgeRow>> {
  const kept = memory.of(forgesInMemory);
  kept.read ??= allForges(db).then((rows) => new Map(rows.map((row) => [row.id, row])));
  return kept.read;
}

const changedForges = perCycle((cycle) => {
  const rows = new Set<ForgeRow>();
  return { rows, writes: () => insertRows(cycle.db, forges, [...rows], 'id') };
});

export function keepForge(cycle: Cycle, forge: ForgeRow, fields: Partial<ForgeRow> = {}): void {
  changedForges(cycle).rows.add(Object.assign(forge, fields));
  forgeTimer.dueBy(cycle, forge.dueAt);
}

/** Brings its next visit forward, unless the forge has asked for a pause. */
export function visitSoon(cycle: Cycle, forge: ForgeRow | undefined, notBefore = 0): void {
  const dueAt = Math.max(cycle.now + GATHERING_MS, notBefore);
  if (forge && forge.dueAt > dueAt && forge.errorKind !== 'rate_limit') keepForge(cycle, forge, { dueAt });
}

export const forgeOfRemote = (all: Map<string, ForgeRow>, remote: string): ForgeRow | undefined =>
  [...all.values()].find(({ url, repo, remotes }) =>
    [`${url}/${repo}`, ...remotes].some((known) => isSameRepository(known, remote)),
  );

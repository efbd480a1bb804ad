import { perCycle } from '../engine/cycle.ts';
import type { PartRow } from './schema.ts';
import { releaseUses, saveParts, saveUses } from './store.ts';

/** A cycle's changes to files, gathered so that any number of jobs stays within D1's limit on queries. */
export const filesOf = perCycle(({ db }) => {
  const parts: PartRow[] = [];
  const uses: [jobSeq: number, partId: string][] = [];
  const kept: [jobSeq: number, partIds: string[]][] = [];
  return {
    parts,
    uses,
    kept,
    writes: () => [...saveParts(db, parts), ...saveUses(db, uses), ...releaseUses(db, kept)],
  };
});

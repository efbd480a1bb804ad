// Checks a run's journal, and the state that is kept beside it.

import { canonicalJson } from '../../protocol/canonical-json.ts';
import type { RunVerdict } from '../../protocol/runs/api.ts';
import { shortId } from '../../protocol/text.ts';
import type { Database } from '../db/database.ts';
import { damageAt, type Folded, foldJournal, RESTORE, strayEvent } from './journal.ts';
import type { RunRow, StepRow } from './schema.ts';
import { allSteps, journalPage, runsWithIds, wholeJournal } from './store.ts';

const differingField = <Row extends object>(a: Row, b: Row) =>
  (Object.keys(a) as (keyof Row & string)[]).find((field) => canonicalJson(a[field]) !== canonicalJson(b[field]));

/** How the state that is kept differs from what the journal gives. */
function driftOf({ run, steps }: Folded, storedRun: RunRow, storedSteps: StepRow[]): string | undefined {
  const field = differingField(run, storedRun);
  if (field) return `The run's ${field} is not what its journal gives.`;
  for (const stored of storedSteps) {
    const step = steps.get(stored.id);
    if (!step || differingField(step, stored.kind === 'task' ? { ...stored, wakeAt: null } : stored))
      return `The step "${stored.key}" is not as the journal gives it.`;
  }
  return steps.size === storedSteps.length ? undefined : 'The journal has steps that the state lacks.';
}

export async function verifyRun(db: Database, found: RunRow): Promise<RunVerdict> {
  const runId = found.id;
  // A live run moves on meanwhile, so its state is read at one instant, and the journal up to that instant.
  const [[stored], steps] = await db.batch([runsWithIds(db, [runId]), allSteps(db, runId)]);
  const { run = found, lastSeq = 0 } = stored ?? {};
  const folded = await foldJournal(run, wholeJournal(db, runId), run.eventCount);
  const verdict = { runId, ok: false, events: run.eventCount, firstBadEvent: null };
  if ('problem' in folded) {
    return { ...verdict, events: folded.seq - 1, firstBadEvent: folded.seq, problem: folded.problem, fix: RESTORE };
  }
  const rebuild = `Write the state afresh from the journal: bifrost run:rebuild ${shortId(runId)}`;
  const [stray] =
    lastSeq > run.eventCount ? (await journalPage(db, runId, { cursor: run.eventCount, limit: 1 })).rows : [];
  if (stray) {
    const isForeign = await damageAt(stray, { seq: run.eventCount, hash: run.headHash });
    const fix = isForeign ? 'It is no part of the chain. Delete its row from the table run_events.' : rebuild;
    return { ...verdict, firstBadEvent: stray.seq, problem: strayEvent(stray.seq).problem, fix };
  }
  const drift = driftOf(folded, run, steps);
  return { ...verdict, ok: !drift, problem: drift ?? null, fix: drift ? rebuild : null };
}

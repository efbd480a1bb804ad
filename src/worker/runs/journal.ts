// The journal's hash chain, and the state that a journal folds to.
import { canonicalJson } from '../../protocol/canonical-json.ts';
import type { Happening, RunEvent } from '../../protocol/runs/journal.ts';
import { sha256 } from '../secrets.ts';
import { iso } from '../time.ts';
import type { RunEventRow, RunRow, StepRow } from './schema.ts';
import { applyEvent, newRun } from './state.ts';

export interface Damage {
  seq: number;
  problem: string;
}

export const RESTORE = 'Restore the database from a backup, or start a new run: bifrost run:create';

export const hashOf = async ({
  runId,
  seq,
  type,
  at,
  data,
  previousHash,
}: Omit<RunEventRow, 'hash' | 'bytes'>): Promise<string> =>
  sha256(canonicalJson({ runId, seq, type, at: iso(at), data: JSON.parse(data), previousHash }));

/** Damaged data is shown as it is, for whoever looks into the damage. */
function dataOf({ data }: RunEventRow): object {
  try {
    return { ...JSON.parse(data) };
  } catch {
    return { unreadable: data };
  }
}

export const happeningOf = (row: RunEventRow): Happening => ({ type: row.type, data: dataOf(row) }) as Happening;

export function runEventRecord(row: RunEventRow): RunEvent {
  const happening = happeningOf(row);
  const { seq, at, previousHash, hash } = row;
  const effectId = 'effectId' in happening.data ? happening.data.effectId : undefined;
  const { by } = happening.data as { by?: string };
  return { seq, ...happening, at: iso(at), effectId, by, previousHash, hash };
}

const damage = (seq: number, what: string): Damage => ({ seq, problem: `Event ${seq} of the journal ${what}.` });

export const missingEvent = (seq: number): Damage => damage(seq, 'is missing');

export const strayEvent = (seq: number): Damage => damage(seq, 'lies past the end that the run recorded');

/** Checks the row that should follow `before`. A reader that starts in the middle knows no hash to go with that. */
export async function damageAt(row: RunEventRow, before: { seq: number; hash?: string }): Promise<Damage | undefined> {
  if (row.seq !== before.seq + 1) return damage(before.seq + 1, `is missing: event ${row.seq} comes next`);
  const hash = await hashOf(row).catch(() => undefined);
  if (hash !== row.hash)
    return damage(
      row.seq,
      `(${row.type}) was added by hand or changed after it was written: it does not match its hash`,
    );
  if (row.previousHash === (before.hash ?? row.previousHash)) return undefined;
  return damage(Math.max(before.seq, 1), `was replaced: event ${row.seq} was written after another`);
}

export interface Folded {
  run: RunRow;
  steps: Map<string, StepRow>;
}

/** Folds the journal up to `lastSeq`, or names its first bad event. `stored` vouches for the journal's end. */
export async function foldJournal(
  stored: RunRow,
  rows: AsyncIterable<RunEventRow>,
  lastSeq: number,
): Promise<Folded | Damage> {
  const steps = new Map<string, StepRow>();
  let run: RunRow | undefined;
  let before = { seq: 0, hash: '' };
  for await (const row of rows) {
    if (before.seq >= lastSeq) break;
    const found = await damageAt(row, before);
    if (found) return found;
    if (row.seq === stored.eventCount && row.hash !== stored.headHash) {
      return damage(row.seq, 'was replaced: the run recorded another hash for it');
    }
    const happening = happeningOf(row);
    if (happening.type === 'RUN_CREATED') run ??= newRun(stored.id, happening.data, row.at);
    if (!run) return damage(row.seq, 'is not RUN_CREATED');
    applyEvent(run, steps, { ...happening, seq: row.seq, at: row.at });
    before = row;
  }
  if (!run || before.seq < stored.eventCount) return missingEvent(before.seq + 1);
  const { awake, lease, bodyHash, dismissedSeq } = stored;
  return { run: { ...run, headHash: before.hash, awake, lease, bodyHash, dismissedSeq }, steps };
}

// Once a day, old logs expire, and old records if the settings say so. A cycle takes a few of each.

import { inBatches } from '../../protocol/batches.ts';
import { insertRows } from '../db/bulk.ts';
import type { Cycle } from '../engine/cycle.ts';
import { deleteLoose, looseParts } from '../files/store.ts';
import { liveJobs } from '../jobs/live.ts';
import { type BlockRow, blocks } from '../jobs/schema.ts';
import { runsOf } from '../runs/book.ts';
import { settingsOf } from '../settings/store.ts';
import { DAY_MS } from '../time.ts';
import type { RetentionRow } from './schema.ts';
import {
  DEFAULT_LOG_DAYS,
  deleteKeys,
  deleteLogs,
  deleteRecords,
  deleteRuns,
  type EndedJob,
  expiryTimer,
  nextOldLogs,
  oldKeys,
  oldRecords,
  oldRuns,
  readProgress,
  releasedLogs,
  saveProgress,
} from './store.ts';

const JOBS_AT_ONCE = 50;
const KEYS_AT_ONCE = 500;
const RUNS_AT_ONCE = 50;
const PARTS_AT_ONCE = 100;
/** A longer journal goes alone, and whole. */
const JOURNAL_EVENTS_AT_ONCE = 2000;
/** The next part waits for an alarm of its own, which has its own allowance of queries. */
const BREATH_MS = 1000;
/** An `Idempotency-Key` is answered with its jobs' records for at least this long. */
const KEY_DAYS = 7;

const seqsOf = (jobs: EndedJob[]) => jobs.map(({ seq }) => seq);

/** It takes the log's place, so every reader of logs shows it. No lease has the number 0. */
function expiryNote({ seq }: EndedJob, now: number, days: number): BlockRow {
  const day = new Date(now).toISOString().slice(0, 10);
  const text = `This log expired on ${day}: the plane keeps logs for ${days} day${days === 1 ? '' : 's'} (the setting logDays). The job's record still has its output.`;
  const chunks: BlockRow['chunks'] = [{ seq: 1, type: 'note', text }];
  return { jobSeq: seq, lease: 0, lastSeq: 1, start: 0, bytes: text.length, chunks, packed: null };
}

/** Moves `progress` on, and tells whether there is more. */
async function expireLogs(cycle: Cycle, progress: RetentionRow, days: number): Promise<boolean> {
  const { db, now } = cycle;
  const endedBy = now - days * DAY_MS;
  const next = await nextOldLogs(db, progress, endedBy, JOBS_AT_ONCE);
  const released = progress.spared.length > 0 ? await releasedLogs(db, progress, endedBy, JOBS_AT_ONCE) : [];
  const expiring = [...next.filter((job) => !job.isNeeded), ...released];
  if (expiring.length > 0) {
    const notes = expiring.filter(({ logBytes }) => logBytes > 0).map((job) => expiryNote(job, now, days));
    cycle.write(...deleteLogs(db, seqsOf(expiring)), ...insertRows(db, blocks, notes));
  }
  spareOnly(progress, [...progress.spared, ...seqsOf(next)], expiring);
  progress.logsEndedAt = next.at(-1)?.completedAt ?? progress.logsEndedAt;
  progress.logsJobSeq = next.at(-1)?.seq ?? progress.logsJobSeq;
  return next.length === JOBS_AT_ONCE || released.length === JOBS_AT_ONCE;
}

function spareOnly(progress: RetentionRow, seqs: number[], gone: EndedJob[]): void {
  progress.spared = [...new Set(seqs).difference(new Set(seqsOf(gone)))];
}

/** Tells whether any went. A run that this cycle has taken up again is not as D1 shows it. */
async function expireRuns(cycle: Cycle, endedBy: number): Promise<boolean> {
  const old = (await oldRuns(cycle.db, endedBy, RUNS_AT_ONCE)).filter(({ id }) => !runsOf(cycle).known(id));
  const ids = inBatches(old, JOURNAL_EVENTS_AT_ONCE, ({ eventCount }) => eventCount)[0]?.map(({ id }) => id);
  if (ids) cycle.write(...deleteRuns(cycle.db, ids));
  return ids !== undefined;
}

/** Keys and runs go first, so that none outlives the jobs that it stands for. */
async function expireRecords(cycle: Cycle, progress: RetentionRow, days: number): Promise<boolean> {
  const { db, now } = cycle;
  const endedBy = now - Math.max(days, KEY_DAYS) * DAY_MS;
  const keys = await oldKeys(db, endedBy, KEYS_AT_ONCE);
  if (keys.length > 0) cycle.write(deleteKeys(db, keys));
  if (keys.length === KEYS_AT_ONCE || (await expireRuns(cycle, endedBy))) return true;

  const jobs = await oldRecords(db, endedBy, now, JOBS_AT_ONCE);
  if (jobs.length > 0) cycle.write(...deleteRecords(db, seqsOf(jobs)));
  spareOnly(progress, progress.spared, jobs);
  return jobs.length === JOBS_AT_ONCE;
}

/** An upload has a day to become part of a job. Tells whether there is more. */
async function expireFiles(cycle: Cycle): Promise<boolean> {
  const uploadedBy = cycle.now - DAY_MS;
  const loose = await looseParts(cycle.db, uploadedBy, PARTS_AT_ONCE);
  if (loose.length > 0) cycle.write(deleteLoose(cycle.db, loose, uploadedBy));
  return loose.length === PARTS_AT_ONCE;
}

export const expire = expiryTimer.duty('expire old logs and records', async (cycle) => {
  const { logDays = DEFAULT_LOG_DAYS, recordDays = 0 } = settingsOf(cycle);
  const progress = await readProgress(cycle.db);
  const hasMoreLogs = logDays > 0 && (await expireLogs(cycle, progress, logDays));
  const hasMoreRecords = recordDays > 0 && (await expireRecords(cycle, progress, recordDays));
  const hasMoreFiles = await expireFiles(cycle);
  const dueAt = cycle.now + (hasMoreLogs || hasMoreRecords || hasMoreFiles ? BREATH_MS : DAY_MS);
  cycle.write(...saveProgress(cycle.db, { ...progress, dueAt, lastJobSeq: liveJobs(cycle).lastSeq }));
  return dueAt;
});

import { inBatches } from '../../protocol/batches.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Chunk } from '../../protocol/output.ts';
import { cutMiddle, jsonBytes } from '../../protocol/text.ts';
import type { Cycle } from '../engine/cycle.ts';
import { fleetOf } from '../fleet/book.ts';
import { newBlocksOf } from '../streams/packing.ts';
import { dropMiddleBlocks } from '../streams/store.ts';
import { jobsOf } from './book.ts';
import { noteTools } from './progress.ts';
import type { JobRow, LeaseState } from './schema.ts';

const PIECE = new RegExp(`.{1,${LIMITS.chunkChars / 2}}`, 'gsu');

export function changeLease(cycle: Cycle, job: JobRow, lease: number, fields: Partial<LeaseState>): void {
  jobsOf(cycle).change(job, {
    leases: job.leases.map((state, place) => (place + 1 === lease ? { ...state, ...fields } : state)),
  });
}

/** SQLite's text functions stop at a NUL, so the record's copy of the output has none. */
const asOutput = (text: string): string => cutMiddle(text, LIMITS.outputChars).replaceAll('\0', '\uFFFD');

function appendToLog(cycle: Cycle, job: JobRow, lease: number, chunks: Chunk[]): void {
  for (const batch of inBatches(chunks, LIMITS.blockBytes, jsonBytes)) {
    const lastSeq = batch.at(-1)?.seq ?? 0;
    const bytes = jsonBytes(batch);
    newBlocksOf(cycle).rows.push({ jobSeq: job.seq, lease, lastSeq, start: job.logBytes, bytes, chunks: batch });
    jobsOf(cycle).change(job, { logBytes: job.logBytes + bytes });
    changeLease(cycle, job, lease, { stored: lastSeq });
  }
  if (job.logBytes > 2 * LIMITS.logHalfBytes) cycle.write(dropMiddleBlocks(cycle.db, job));
}

/**
 * Stores the chunks that are new. The log takes them from any lease, even one that is over, so that no output is lost.
 * The record takes them only from the latest.
 */
export function storeChunks(cycle: Cycle, job: JobRow, lease: number, chunks: Chunk[]): void {
  const state = job.leases[lease - 1];
  let stored = state?.stored ?? Infinity;
  const fresh = chunks.filter(({ seq }) => {
    if (seq <= stored) return false;
    stored = seq;
    return true;
  });
  if (fresh.length === 0) return;
  const isFirstOfLease = state?.stored === 0;
  appendToLog(cycle, job, lease, fresh);
  if (lease !== job.leases.length) return;

  const text = fresh.flatMap((chunk) => (chunk.type === 'text' ? [chunk.text] : [])).join('');
  const earlier = job.output ?? '';
  const gap = isFirstOfLease && earlier && !earlier.endsWith('\n') ? '\n\n' : '';
  if ((text || gap) && !state?.outputReplaced) jobsOf(cycle).change(job, { output: asOutput(earlier + gap + text) });

  const tools = fresh.flatMap((chunk) => (chunk.type === 'tool' ? [chunk.tool ?? 'a tool'] : []));
  if (job.status === 'running') noteTools(cycle, job, tools);
}

/** Sets the record's output. For a runner that sends no chunks, what is new in it goes to the log and viewers too. */
export function replaceOutput(cycle: Cycle, job: JobRow, output: string): void {
  const lease = job.leases.length;
  const state = job.leases.at(-1);
  if (state && fleetOf(cycle).named(state.runner)?.spoolId === null) {
    const earlier = job.output ?? '';
    const added = output.startsWith(earlier) ? output.slice(earlier.length) : `\n${output}`;
    const pieces = added.match(PIECE) ?? [];
    appendToLog(
      cycle,
      job,
      lease,
      pieces.map((text, place) => ({ seq: state.stored + place + 1, type: 'text', text })),
    );
  }
  changeLease(cycle, job, lease, { outputReplaced: true });
  jobsOf(cycle).change(job, { output: asOutput(output) });
}

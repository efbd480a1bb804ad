import { and, eq, gt, lt, sql } from 'drizzle-orm';
import { LIMITS } from '../../protocol/limits.ts';
import { asWrite, type Database, type Write } from '../db/database.ts';
import { blocks, type JobRow } from '../jobs/schema.ts';

/** As small as lets a whole log be read within the 50 queries that a request has on the free plan. */
export const PAGE_BYTES = 250_000;

/** Drops the blocks that lie neither in the log's head nor in its tail. */
export const dropMiddleBlocks = (db: Database, job: JobRow): Write =>
  asWrite(
    db,
    db
      .delete(blocks)
      .where(
        and(
          eq(blocks.jobSeq, job.seq),
          gt(sql`${blocks.start} + ${blocks.bytes}`, LIMITS.logHalfBytes),
          lt(blocks.start, job.logBytes - LIMITS.logHalfBytes),
        ),
      ),
  );

/** A chunk's number for each lease. */
type Positions = Record<number, number>;

const inItsLease = (positions: Positions) => sql`coalesce(${JSON.stringify(positions)} ->> ('$."' || lease || '"'), 0)`;

/** The next page of blocks for a reader that has `seen` each lease up to a chunk, and wants none beyond `ends`. */
export async function unseenBlocks(db: Database, jobSeq: number, seen: Positions, ends?: Positions) {
  const page = await db
    .select({ lease: blocks.lease, chunks: blocks.chunks, packed: blocks.packed, bytes: blocks.bytes })
    .from(blocks)
    .where(
      sql`rowid IN (
        SELECT id FROM (
          SELECT rowid AS id, sum(bytes) OVER (ORDER BY lease, last_seq) - bytes AS before FROM blocks
          WHERE job_seq = ${jobSeq} AND last_seq > ${inItsLease(seen)} ${ends && sql`AND last_seq <= ${inItsLease(ends)}`}
        ) WHERE before < ${PAGE_BYTES})`,
    )
    .orderBy(blocks.lease, blocks.lastSeq);
  return { page, more: page.reduce((sum, block) => sum + block.bytes, 0) >= PAGE_BYTES };
}

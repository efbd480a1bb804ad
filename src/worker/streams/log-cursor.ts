import { quoted } from '../../protocol/fields.ts';
import { type Chunk, OUTPUT_LOST, type Output } from '../../protocol/output.ts';
import { problem } from '../../protocol/problem.ts';
import type { Database } from '../db/database.ts';
import type { JobRow } from '../jobs/schema.ts';
import { paced } from './pacing.ts';
import { unpack } from './packing.ts';
import { PAGE_BYTES, unseenBlocks } from './store.ts';

const OMITTED: Output = { type: 'note', text: "Output is left out here: the plane keeps a long log's start and end." };
const RESUMED: Output = { type: 'note', text: 'The job was interrupted here, and started again.' };

/** A piece of output, and the id that a reader gives to go on after it. */
export interface Positioned {
  id: string;
  output: Output;
}

export type StoredLog = Pick<JobRow, 'seq' | 'logBytes' | 'leases'>;

/** The last chunk that is stored of each lease that has any. */
const endsOf = ({ leases }: StoredLog): Record<number, number> =>
  Object.fromEntries(leases.flatMap(({ stored }, place) => (stored > 0 ? [[place + 1, stored]] : [])));

/**
 * How far a reader has come in each lease of a job. An earlier lease can still deliver output after a later one has
 * begun, so one number would not do. As text it is `1:40,2:7`.
 */
export class LogCursor {
  readonly #seen: Record<number, number> = {};

  constructor(id = '') {
    if (!/^(\d{1,9}:\d{1,15}(,|$))*$/.test(id)) {
      throw problem('invalid_request', `Last-Event-ID must be the id of an event of this stream, not ${quoted(id)}.`);
    }
    for (const [, lease, seq] of id.matchAll(/(\d+):(\d+)/g)) this.#seen[Number(lease)] = Number(seq);
  }

  get id(): string {
    return Object.entries(this.#seen)
      .map((position) => position.join(':'))
      .join(',');
  }

  /** Of the log's chunks, from 0 to 1. */
  unseenShare({ leases }: StoredLog): number {
    const unseen = leases.reduce(
      (sum, { stored }, place) => sum + Math.max(0, stored - (this.#seen[place + 1] ?? 0)),
      0,
    );
    return unseen && unseen / leases.reduce((sum, { stored }) => sum + stored, 0);
  }

  /** Moves past all that the row lists. */
  skip(log: StoredLog): void {
    for (const [place, { stored }] of log.leases.entries()) {
      if (stored > (this.#seen[place + 1] ?? 0)) this.#seen[place + 1] = stored;
    }
  }

  /** Whether these chunks leave no gap after what has been read. */
  reaches(lease: number, chunks: Chunk[]): boolean {
    return (chunks[0]?.seq ?? 0) <= (this.#seen[lease] ?? 0) + 1;
  }

  /** Moves past the chunks, and gives those that are new. */
  advance(lease: number, chunks: Chunk[]): Positioned[] {
    return chunks.flatMap(({ seq, ...output }) => {
      const seen = this.#seen[lease] ?? 0;
      if (seq <= seen) return [];
      const isResumed = !(lease in this.#seen) && Object.keys(this.#seen).some((other) => Number(other) < lease);
      const mark = isResumed ? [this.#moveTo(lease, 0, RESUMED)] : [];
      const gap = seq > seen + 1 && output.text !== OUTPUT_LOST ? [this.#moveTo(lease, seq - 1, OMITTED)] : [];
      return [...mark, ...gap, this.#moveTo(lease, seq, output)];
    });
  }

  /** Reads on to the end of the stored log, or to where the row says it ends, a page for each time that it is asked. */
  async *stored(db: Database, job: StoredLog, { isOnlyAsListed = false } = {}): AsyncGenerator<Positioned[]> {
    // Each event's id repeats these, so a made-up Last-Event-ID must not add to them.
    for (const lease of Object.keys(this.#seen).map(Number)) if (lease > job.leases.length) delete this.#seen[lease];
    let hasMore = true;
    const readPage = async () => {
      const { page, more } = await unseenBlocks(db, job.seq, this.#seen, isOnlyAsListed ? endsOf(job) : undefined);
      hasMore = more;
      return (await Promise.all(page.map(unpack))).flatMap(({ lease, chunks }) => this.advance(lease, chunks));
    };
    while (hasMore) yield job.logBytes > PAGE_BYTES ? paced(readPage) : readPage();
  }

  #moveTo(lease: number, seq: number, output: Output): Positioned {
    this.#seen[lease] = seq;
    return { id: this.id, output };
  }
}

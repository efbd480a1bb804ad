import type { JobEvent } from '../../protocol/history.ts';
import type { Job } from '../../protocol/job.ts';
import { insertRows } from '../db/bulk.ts';
import type { Write } from '../db/database.ts';
import { type Cycle, type Part, perCycle } from '../engine/cycle.ts';
import { fleetOf } from '../fleet/book.ts';
import { liveJobs } from './live.ts';
import { jobRecord } from './record.ts';
import { events, type JobRow, jobs } from './schema.ts';
import { findJob, jobsWithIds, updateJobs } from './store.ts';

/** What one cycle reads and changes of jobs. Its commands run side by side, and share one object a job. */
class JobBook implements Part {
  /** Jobs that were created or changed status. */
  readonly moved = new Set<JobRow>();
  /** In the order of their endings. */
  readonly ended: JobRow[] = [];
  /** More jobs are due than this cycle has woken, and one of them may outrank those that it has. */
  isWaking = false;

  readonly #jobs = new Map<string, JobRow>();
  readonly #reads = new Map<string, Promise<JobRow>>();
  readonly #created = new Set<JobRow>();
  readonly #changed = new Map<JobRow, Set<keyof JobRow>>();

  constructor(private readonly cycle: Cycle) {}

  /** Every job that this cycle has read or changed. */
  get all(): JobRow[] {
    return [...this.#jobs.values()];
  }

  get changed(): JobRow[] {
    return [...this.#created, ...this.#changed.keys()];
  }

  /** The jobs of which this cycle has changed that field. */
  changedIn(field: keyof JobRow): JobRow[] {
    return [...this.#changed].flatMap(([job, fields]) => (fields.has(field) ? job : []));
  }

  /** The job, if it is at hand without a query. */
  known(id: string): JobRow | undefined {
    return this.#jobs.get(id) ?? liveJobs(this.cycle).job(id);
  }

  /** The cycle's own object for a row that was just read, which may already differ from it. */
  adopt = (row: JobRow): JobRow => {
    const job = this.known(row.id) ?? row;
    this.#jobs.set(job.id, job);
    return job;
  };

  async find(idOrPrefix: string): Promise<JobRow> {
    const known = this.known(idOrPrefix);
    if (known) return this.adopt(known);
    const read = this.#reads.get(idOrPrefix) ?? findJob(this.cycle.db, idOrPrefix);
    this.#reads.set(idOrPrefix, read);
    return this.adopt(await read);
  }

  /** Those of the jobs that exist, by id. */
  async findAll(ids: string[]): Promise<Map<string, JobRow>> {
    const unknown = ids.filter((id) => !this.known(id));
    const rows = [
      ...ids.flatMap((id) => this.known(id) ?? []),
      ...(unknown.length > 0 ? await jobsWithIds(this.cycle.db, unknown) : []),
    ];
    return new Map(rows.map((row) => [row.id, this.adopt(row)]));
  }

  create(job: JobRow): void {
    this.#created.add(this.adopt(job));
    this.moved.add(job);
  }

  /** For all but the status, which only `transitions.ts` sets. A field that is undefined stays as it is. */
  change(job: JobRow, fields: Partial<JobRow>): void {
    const differing = (Object.keys(fields) as (keyof JobRow)[]).filter(
      (field) => fields[field] !== undefined && fields[field] !== job[field],
    );
    if (differing.length === 0) return;
    const changed = this.#changed.get(job) ?? new Set<keyof JobRow>(['updatedAt']);
    for (const field of differing) {
      (job as Record<keyof JobRow, unknown>)[field] = fields[field];
      changed.add(field);
    }
    this.adopt(job).updatedAt = this.cycle.now;
    // A new job is written whole.
    if (!this.#created.has(job)) this.#changed.set(job, changed);
  }

  appendEvent(
    job: JobRow,
    type: JobEvent['type'],
    text: string,
    data: JobEvent['data'] = {},
    by = this.cycle.by,
  ): void {
    this.change(job, { eventCount: job.eventCount + 1 });
    const { seq: jobSeq, eventCount: seq, status } = job;
    this.cycle.newRows(events).push({ jobSeq, seq, type, at: this.cycle.now, status, text, data, by });
  }

  record = (job: JobRow): Job => jobRecord(job, fleetOf(this.cycle).isOffline);

  writes(): Write[] {
    const { db } = this.cycle;
    return [...insertRows(db, jobs, [...this.#created]), ...updateJobs(db, this.#changed)];
  }

  committed(): void {
    for (const job of this.#changed.keys()) job.version += 1;
    for (const job of this.#jobs.values()) liveJobs(this.cycle).waiting.file(job);
  }
}

export const jobsOf = perCycle((cycle) => new JobBook(cycle));

import type { JobEvent } from '../../protocol/history.ts';
import type { Job } from '../../protocol/job.ts';
import type { Notice } from '../../protocol/notice.ts';
import type { PlaneVariables } from '../../protocol/plane-settings.ts';
import { commit, type Database, type Write } from '../db/database.ts';
import type { RunnerRow } from '../fleet/schema.ts';
import { saveRunners } from '../fleet/store.ts';
import { jobRecord } from '../jobs/record.ts';
import type { BlockRow, DependencyRow, EventRow, JobRow, SubmissionRow } from '../jobs/schema.ts';
import {
  appendEvents,
  findJob,
  insertDependencies,
  insertJobs,
  insertSubmissions,
  jobsWithIds,
  updateJobs,
} from '../jobs/store.ts';
import { appendBlocks } from '../streams/store.ts';
import type { DailyUsageRow } from '../usage/schema.ts';
import { addDailyUsage } from '../usage/store.ts';
import type { Memory } from './memory.ts';
import type { TimerName } from './snapshot.ts';
import type { Switchboard } from './switchboard.ts';

/**
 * One group of changes, made in memory and committed to D1 as one transaction.
 *
 * The commands of a turn run side by side and share one object a job. So a command awaits its reads first, then checks
 * and changes with no await in between, and refuses before it has changed anything.
 */
export class Turn {
  readonly events: EventRow[] = [];
  readonly blocks: BlockRow[] = [];
  readonly submissions: SubmissionRow[] = [];
  readonly dependencies: DependencyRow[] = [];
  readonly spent: DailyUsageRow[] = [];
  /** Jobs that have ended, until the reactions to that have run. */
  readonly ended: JobRow[] = [];
  /** What people should hear of, beyond the jobs and runners that have moved. */
  readonly notices: Notice[] = [];
  /** What dashboards should read again, beyond jobs and runners. */
  readonly topics = new Set<string>();
  /** The earliest time that this turn has set for each timer. */
  readonly timesSet = new Map<TimerName, number>();
  /** Jobs that were created or changed status. */
  readonly moved = new Set<JobRow>();
  /** Runners that turned online or offline. */
  readonly flipped = new Set<RunnerRow>();
  /** Runners that get a reply from this turn, and so need no push. */
  readonly exchanging = new Set<string>();
  /** Set by a duty that has done only part of its work. */
  unfinished = false;
  /** More jobs are due than this turn has woken, and one of them may outrank those that it has. */
  isWaking = false;

  readonly #jobs = new Map<string, JobRow>();
  readonly #reads = new Map<string, Promise<JobRow>>();
  readonly #created = new Set<JobRow>();
  readonly #changed = new Map<JobRow, Set<keyof JobRow>>();
  readonly #runners = new Set<RunnerRow>();
  readonly #writes: Write[] = [];
  readonly #effects: (() => void)[] = [];

  constructor(
    readonly db: Database,
    readonly memory: Memory,
    readonly variables: PlaneVariables,
    readonly switchboard: Switchboard,
    readonly now: number,
    /** Runs a command in a later turn: for the result of slow work, which no turn may wait for. */
    readonly later: <Value>(command: (turn: Turn) => Value | Promise<Value>) => Promise<Value>,
  ) {}

  get changedJobs(): JobRow[] {
    return [...this.#created, ...this.#changed.keys()];
  }

  get changedRunners(): RunnerRow[] {
    return [...this.#runners];
  }

  /** Every job that this turn has read or changed. */
  get jobs(): JobRow[] {
    return [...this.#jobs.values()];
  }

  /** The turn's own object for a row that was just read, which may already differ from it. */
  adopt = (row: JobRow): JobRow => {
    const job = this.#known(row.id) ?? row;
    this.#jobs.set(job.id, job);
    return job;
  };

  async findJob(idOrPrefix: string): Promise<JobRow> {
    const known = this.#known(idOrPrefix);
    if (known) return this.adopt(known);
    const read = this.#reads.get(idOrPrefix) ?? findJob(this.db, idOrPrefix);
    this.#reads.set(idOrPrefix, read);
    return this.adopt(await read);
  }

  /** Those of the jobs that exist, by id. */
  async findJobs(ids: string[]): Promise<Map<string, JobRow>> {
    const unknown = ids.filter((id) => !this.#known(id));
    const rows = [
      ...ids.flatMap((id) => this.#known(id) ?? []),
      ...(unknown.length > 0 ? await jobsWithIds(this.db, unknown) : []),
    ];
    return new Map(rows.map((row) => [row.id, this.adopt(row)]));
  }

  create(job: JobRow): void {
    this.#created.add(this.adopt(job));
    this.moved.add(job);
  }

  /** For all but the status, which only `transition` sets. */
  change(job: JobRow, fields: Partial<JobRow>): void {
    let changed: Set<keyof JobRow> | undefined;
    for (const field of Object.keys(fields) as (keyof JobRow)[]) {
      const value = fields[field];
      if (value === undefined || value === job[field]) continue;
      (job as Record<keyof JobRow, unknown>)[field] = value;
      changed ??= this.#touch(job);
      changed.add(field);
    }
  }

  appendEvent(job: JobRow, type: JobEvent['type'], text: string, data: JobEvent['data'] = {}): void {
    this.change(job, { eventCount: job.eventCount + 1 });
    this.events.push({ jobSeq: job.seq, seq: job.eventCount, type, at: this.now, status: job.status, text, data });
  }

  changeRunner(runner: RunnerRow, fields: Partial<RunnerRow>): void {
    if (fields.online !== undefined && fields.online !== runner.online) this.flipped.add(runner);
    this.memory.runners.set(runner.name, Object.assign(runner, fields));
    this.#runners.add(runner);
  }

  dueBy(timer: TimerName, at: number | null): void {
    if (at === null) return;
    this.memory.dueBy(timer, at);
    this.timesSet.set(timer, Math.min(at, this.timesSet.get(timer) ?? at));
  }

  write(...writes: Write[]): void {
    this.#writes.push(...writes);
  }

  /** Runs once the turn is in D1, and before the next one changes anything. */
  afterCommit(effect: () => void): void {
    this.#effects.push(effect);
  }

  record = (job: JobRow): Job => jobRecord(job, this.memory.isOffline);

  async commit(): Promise<void> {
    const { db } = this;
    await commit(db, [
      ...insertJobs(db, [...this.#created]),
      ...updateJobs(db, this.#changed),
      ...appendEvents(db, this.events),
      ...appendBlocks(db, this.blocks),
      ...insertSubmissions(db, this.submissions),
      ...insertDependencies(db, this.dependencies),
      ...addDailyUsage(db, this.spent),
      ...saveRunners(db, [...this.#runners]),
      ...this.#writes,
    ]);
    for (const job of this.#changed.keys()) job.version += 1;
    for (const job of this.#jobs.values()) this.memory.waiting.file(job);
    for (const effect of this.#effects) effect();
  }

  /** The fields of the job that this turn has changed. They are not kept for a new job, which is written whole. */
  #touch(job: JobRow): Set<keyof JobRow> {
    job.updatedAt = this.now;
    const changed = this.#changed.get(job) ?? new Set<keyof JobRow>(['updatedAt']);
    this.adopt(job);
    if (!this.#created.has(job)) this.#changed.set(job, changed);
    return changed;
  }

  #known(id: string): JobRow | undefined {
    return this.#jobs.get(id) ?? this.memory.job(id);
  }
}

import type { Settings } from '../../protocol/plane-settings.ts';
import type { FolderLock } from '../decisions/gates.ts';
import { type Needs, needsOfQueue } from '../decisions/needs.ts';
import { taskOf } from '../decisions/new-job.ts';
import { byPlace, type Place } from '../decisions/placement.ts';
import type { JobRow } from '../store/schema/jobs.ts';
import type { RunnerRow } from '../store/schema/runners.ts';
import type { Snapshot, TimerName } from '../store/snapshot.ts';

export interface Queue {
  key: string;
  needs: Needs;
  /** No job of the queue comes before this place. The queue may have emptied since. */
  front: Place;
  /** All of its jobs, while memory has them all. Otherwise they are read from D1 as they are needed. */
  jobs?: Set<JobRow>;
}

/** Waiting jobs are kept up to about this many characters, which is some 7,000 ordinary ones. */
const WAITING_CHARS = 16_000_000;

const weightOf = (job: JobRow): number =>
  2000 + taskOf(job.payload).length + (job.output?.length ?? 0) + (job.inputs.length > 0 ? 30_000 : 0);

/** The coordinator's copy of the live part of D1. It is thrown away at the first doubt, and read again. */
export class Memory {
  readonly runners: Map<string, RunnerRow>;
  readonly running = new Map<string, JobRow>();
  /** Every queue that may have jobs in it. */
  readonly queues = new Map<string, Queue>();
  /** By the id of the job that holds each. */
  readonly locks: Map<string, FolderLock>;
  /** A timer has no work before its time here. */
  readonly dueAt: Record<TimerName, number | null>;
  /** D1 holds part of an archive, on which nothing may act. */
  readonly isImporting: boolean;
  lastSeq: number;
  settings: Settings;
  readonly #waiting = new Map<string, { job: JobRow; queue: Queue; weight: number }>();
  #waitingChars = 0;
  readonly #runningOn = new Map<string | null, Set<JobRow>>();

  constructor(snapshot: Snapshot) {
    this.runners = new Map(snapshot.runners.map((runner) => [runner.name, runner]));
    this.locks = new Map(snapshot.locks.map((lock) => [lock.id, lock]));
    this.dueAt = snapshot.dueAt;
    this.isImporting = snapshot.isImporting;
    this.lastSeq = snapshot.lastSeq;
    this.settings = snapshot.settings;
    for (const job of snapshot.running) this.addRunning(job);
    for (const { queue: key, ...front } of snapshot.fronts)
      this.queues.set(key, { key, needs: needsOfQueue(key), front });
  }

  get allRunners(): RunnerRow[] {
    return [...this.runners.values()];
  }

  isOffline = (runner: string): boolean => !this.runners.get(runner)?.online;

  runningOn(runner: string): ReadonlySet<JobRow> {
    return this.#runningOn.get(runner) ?? new Set();
  }

  addRunning(job: JobRow): void {
    this.running.set(job.id, job);
    this.#runningOn.set(job.runnerName, (this.#runningOn.get(job.runnerName) ?? new Set<JobRow>()).add(job));
  }

  removeRunning(job: JobRow): void {
    this.running.delete(job.id);
    this.#runningOn.get(job.runnerName)?.delete(job);
  }

  job(id: string): JobRow | undefined {
    return this.running.get(id) ?? this.#waiting.get(id)?.job;
  }

  /** Puts a job that has been committed into the queue that it now waits in, if any. */
  file(job: JobRow): void {
    this.#unfile(job);
    const { queue: key, rank, seq } = job;
    if (key === null) return;
    // A queue that memory does not know is empty, so this job is all of it.
    const queue = this.queues.get(key) ?? { key, needs: needsOfQueue(key), front: { rank, seq }, jobs: new Set() };
    this.queues.set(key, queue);
    if (byPlace(job, queue.front) < 0) queue.front = { rank, seq };
    if (!queue.jobs) return;

    const weight = weightOf(job);
    queue.jobs.add(job);
    this.#waiting.set(job.id, { job, queue, weight });
    this.#waitingChars += weight;
    if (this.#waitingChars <= WAITING_CHARS) return;
    for (const kept of queue.jobs) this.#unfile(kept);
    queue.jobs = undefined;
  }

  dueBy(timer: TimerName, at: number | null): void {
    if (at !== null) this.dueAt[timer] = Math.min(at, this.dueAt[timer] ?? at);
  }

  #unfile(job: JobRow): void {
    const filed = this.#waiting.get(job.id);
    if (!filed) return;
    filed.queue.jobs?.delete(job);
    this.#waiting.delete(job.id);
    this.#waitingChars -= filed.weight;
  }
}

import type { Settings } from '../../protocol/plane-settings.ts';
import type { FolderLock } from '../dispatch/gates.ts';
import { type Queue, WaitingJobs } from '../dispatch/waiting-jobs.ts';
import type { RunnerRow } from '../fleet/schema.ts';
import type { JobRow } from '../jobs/schema.ts';
import type { Snapshot, TimerName } from './snapshot.ts';

/** The coordinator's copy of the live part of D1. It is thrown away at the first doubt, and read again. */
export class Memory {
  readonly runners: Map<string, RunnerRow>;
  readonly running = new Map<string, JobRow>();
  readonly waiting: WaitingJobs;
  /** By the id of the job that holds each. */
  readonly locks: Map<string, FolderLock>;
  /** A timer has no work before its time here. */
  readonly dueAt: Record<TimerName, number | null>;
  /** D1 holds part of an archive, on which nothing may act. */
  readonly isImporting: boolean;
  lastSeq: number;
  settings: Settings;
  readonly #runningOn = new Map<string | null, Set<JobRow>>();

  constructor(snapshot: Snapshot) {
    this.runners = new Map(snapshot.runners.map((runner) => [runner.name, runner]));
    this.locks = new Map(snapshot.locks.map((lock) => [lock.id, lock]));
    this.dueAt = snapshot.dueAt;
    this.isImporting = snapshot.isImporting;
    this.lastSeq = snapshot.lastSeq;
    this.settings = snapshot.settings;
    for (const job of snapshot.running) this.addRunning(job);
    this.waiting = new WaitingJobs(snapshot.fronts);
  }

  get queues(): Map<string, Queue> {
    return this.waiting.queues;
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
    return this.running.get(id) ?? this.waiting.job(id);
  }

  dueBy(timer: TimerName, at: number | null): void {
    if (at !== null) this.dueAt[timer] = Math.min(at, this.dueAt[timer] ?? at);
  }
}

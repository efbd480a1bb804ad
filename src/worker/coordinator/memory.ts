import type { Settings } from '../../protocol/plane-settings.ts';
import type { FolderLock } from '../decisions/gates.ts';
import { type Needs, needsOfQueue } from '../decisions/needs.ts';
import { byPlace, type Place } from '../decisions/placement.ts';
import type { JobRow } from '../store/schema/jobs.ts';
import type { RunnerRow } from '../store/schema/runners.ts';
import type { Snapshot, TimerName } from '../store/snapshot.ts';

export interface Queue {
  key: string;
  needs: Needs;
  /** No job of the queue comes before this place. The queue may have emptied since. */
  front: Place;
}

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
  readonly #runningOn = new Map<string | null, Set<JobRow>>();

  constructor(snapshot: Snapshot) {
    this.runners = new Map(snapshot.runners.map((runner) => [runner.name, runner]));
    this.locks = new Map(snapshot.locks.map((lock) => [lock.id, lock]));
    this.dueAt = snapshot.dueAt;
    this.isImporting = snapshot.isImporting;
    this.lastSeq = snapshot.lastSeq;
    this.settings = snapshot.settings;
    for (const job of snapshot.running) this.addRunning(job);
    for (const { queue, ...front } of snapshot.fronts) this.enqueue(queue, front);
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

  enqueue(key: string, { rank, seq }: Place): void {
    const queue = this.queues.get(key);
    if (!queue) this.queues.set(key, { key, needs: needsOfQueue(key), front: { rank, seq } });
    else if (byPlace({ rank, seq }, queue.front) < 0) queue.front = { rank, seq };
  }

  dueBy(timer: TimerName, at: number | null): void {
    if (at !== null) this.dueAt[timer] = Math.min(at, this.dueAt[timer] ?? at);
  }
}

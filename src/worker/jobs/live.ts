import type { FolderLock } from '../../protocol/obstacles.ts';
import { queueFronts } from '../dispatch/store.ts';
import { WaitingJobs } from '../dispatch/waiting-jobs.ts';
import { liveState, type Memory } from '../engine/memory.ts';
import { Timer } from '../engine/timer.ts';
import type { JobRow } from './schema.ts';
import { folderLocks, lastJobSeq, nextWake, runningJobs } from './store.ts';

/** The jobs that the coordinator keeps in memory: those that run, and the first of those that wait. */
class LiveJobs {
  readonly #running = new Map<string, JobRow>();
  readonly #runningOn = new Map<string | null, Set<JobRow>>();

  constructor(
    running: JobRow[],
    readonly waiting: WaitingJobs,
    /** By the id of the job that holds each. */
    readonly locks: Map<string, FolderLock>,
    public lastSeq: number,
  ) {
    for (const job of running) this.addRunning(job);
  }

  job(id: string): JobRow | undefined {
    return this.#running.get(id) ?? this.waiting.job(id);
  }

  runningOn(runner: string): ReadonlySet<JobRow> {
    return this.#runningOn.get(runner) ?? new Set();
  }

  addRunning(job: JobRow): void {
    this.#running.set(job.id, job);
    this.#runningOn.set(job.runnerName, (this.#runningOn.get(job.runnerName) ?? new Set<JobRow>()).add(job));
  }

  removeRunning(job: JobRow): void {
    this.#running.delete(job.id);
    this.#runningOn.get(job.runnerName)?.delete(job);
  }
}

export const jobsInMemory = liveState(
  (db) => [runningJobs(db), queueFronts(db), folderLocks(db), lastJobSeq(db)],
  ([running, fronts, locks, [last]]) =>
    new LiveJobs(running, new WaitingJobs(fronts), new Map(locks.map((lock) => [lock.id, lock])), last?.seq ?? 0),
);

export const liveJobs = ({ memory }: { memory: Memory }): LiveJobs => memory.of(jobsInMemory);

/** When a limited or scheduled job next turns pending. */
export const wakeTimer = new Timer(nextWake, true);

import { type Needs, needsOfQueue } from '../../protocol/needs.ts';
import { taskOf } from '../jobs/new-job.ts';
import type { JobRow } from '../jobs/schema.ts';
import { byPlace, type Place } from './placement.ts';

/** A job at the place that it had when it was committed. */
interface Kept extends Place {
  job: JobRow;
  queue: Queue;
  weight: number;
}

export interface Queue {
  key: string;
  needs: Needs;
  /** Its first jobs, in order. */
  kept: Kept[];
  /** Jobs after this place may be in D1 alone. It is absent while all of them are kept. */
  keptThrough?: Place;
}

/** Waiting jobs are kept up to about this many characters, which is some 7,000 ordinary ones. */
export const KEPT_CHARS = 16_000_000;

const weightOf = (job: JobRow): number =>
  2000 + taskOf(job.payload).length + (job.output?.length ?? 0) + (job.inputs.length > 0 ? 30_000 : 0);

const justBefore = ({ rank, seq }: Place): Place => ({ rank, seq: seq - 1 });

/** No job of the queue comes before this place. */
export const frontOf = ({ kept, keptThrough }: Queue): Place => kept[0] ?? keptThrough ?? { rank: Infinity, seq: 0 };

/** The queues of pending jobs, with as many of their first jobs as memory has room for. */
export class WaitingJobs {
  /** Every queue that may have jobs in it. */
  readonly queues = new Map<string, Queue>();
  readonly #kept = new Map<string, Kept>();
  #chars = 0;

  constructor(
    fronts: (Place & { queue: string })[],
    private readonly maxChars = KEPT_CHARS,
  ) {
    for (const front of fronts) this.#queue(front.queue).keptThrough = justBefore(front);
  }

  job(id: string): JobRow | undefined {
    return this.#kept.get(id)?.job;
  }

  /** Puts a job that has been committed into the queue that it now waits in, if any. */
  file(job: JobRow): void {
    this.#unfile(job);
    if (job.queue === null) return;
    const queue = this.#queue(job.queue);
    if (queue.keptThrough && byPlace(job, queue.keptThrough) > 0) return;

    const entry = { rank: job.rank, seq: job.seq, job, queue, weight: weightOf(job) };
    queue.kept.splice(queue.kept.findLastIndex((other) => byPlace(other, entry) < 0) + 1, 0, entry);
    this.#kept.set(job.id, entry);
    this.#chars += entry.weight;
    for (let last = queue.kept.at(-1); last && this.#chars > this.maxChars; last = queue.kept.at(-1)) {
      queue.keptThrough = justBefore(last);
      this.#unfile(last.job);
    }
  }

  /** A queue that is not known is empty. */
  #queue(key: string): Queue {
    const queue = this.queues.get(key) ?? { key, needs: needsOfQueue(key), kept: [] };
    this.queues.set(key, queue);
    return queue;
  }

  #unfile(job: JobRow): void {
    const entry = this.#kept.get(job.id);
    if (!entry) return;
    const { queue } = entry;
    // `shift` takes the usual one, the first, without moving the rest.
    if (queue.kept[0] === entry) queue.kept.shift();
    else queue.kept.splice(queue.kept.indexOf(entry), 1);
    this.#kept.delete(job.id);
    this.#chars -= entry.weight;
    const isEmpty = queue.kept.length === 0 && !queue.keptThrough;
    if (isEmpty && this.queues.get(queue.key) === queue) this.queues.delete(queue.key);
  }
}

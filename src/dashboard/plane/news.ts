// What the feed's news does to what the dashboard has read. Records that it carries are used as they are.
import type { FleetNews } from '../../protocol/feed.ts';
import type { Job } from '../../protocol/job.ts';
import type { Runner } from '../../protocol/runner.ts';
import { cache, refresh } from './cache.ts';
import { setPlaneTime } from './clock.ts';
import { createStore } from './store.ts';

const MAX_HEARD_JOBS = 2000;

/** The reads that cost the plane most are repeated least often. */
const REST_MS: Record<string, number> = { jobs: 2000, why: 3000, overview: 5000, usage: 5000, history: 10_000 };

/** What may have changed along with a topic. */
const DEPENDANTS: Record<string, string[]> = {
  jobs: ['job', 'overview', 'usage', 'schedules', 'why'],
  settings: ['why'],
  runs: ['run'],
  changes: ['change'],
  forges: ['change'],
  why: ['run', 'change'],
};

/** `at` is on the clock of `performance.now`. A record replaces any whose read began before it. */
export type Heard<Item> = ReadonlyMap<string, { item: Item; at: number }>;

export const heardJobs = createStore<Heard<Job>>(new Map());
export const heardRunners = createStore<Heard<Runner>>(new Map());

function reread(...topics: string[]): void {
  for (const topic of topics) {
    refresh([topic], REST_MS[topic]);
    reread(...(DEPENDANTS[topic] ?? []));
  }
}

export function readEverythingAgain(): void {
  const topics = cache
    .getQueryCache()
    .getAll()
    .map(({ queryKey }) => String(queryKey[0]));
  for (const topic of new Set(topics)) refresh([topic], REST_MS[topic]);
}

/** For a key that names one job, of which there are too many to keep a rest for each. */
function rereadIfRead(topic: string, id: string): void {
  if (cache.getQueryCache().find({ queryKey: [topic, id], exact: false })) refresh([topic, id], REST_MS[topic]);
}

function hearJobs(jobs: Job[], at: number): void {
  const heard = new Map(heardJobs.get());
  for (const job of jobs) {
    if (heard.get(job.id)?.item.status !== job.status) {
      reread('overview', 'why');
      if (job.status !== 'running') reread('usage');
      if (job.scheduleId) reread('schedules');
      if (job.parentId) rereadIfRead('job', job.parentId);
    }
    // The advice of the jobs that came after it changes too.
    if (job.successorId && !heard.get(job.id)?.item.successorId) reread('jobs');
    rereadIfRead('job', job.id);
    rereadIfRead('history', job.id);
    heard.delete(job.id);
    heard.set(job.id, { item: job, at });
  }
  const isFull = heard.size > MAX_HEARD_JOBS;
  if (isFull) reread('jobs');
  heardJobs.set(isFull ? new Map([...heard].slice(-MAX_HEARD_JOBS / 2)) : heard);
}

const apartFromHeartbeat = (runner: Runner | undefined) => JSON.stringify({ ...runner, lastHeartbeatAt: null });

function hearRunners(runners: Runner[], at: number): void {
  const heard = new Map(heardRunners.get());
  for (const runner of runners) {
    if (apartFromHeartbeat(heard.get(runner.name)?.item) !== apartFromHeartbeat(runner)) reread('why');
    heard.set(runner.name, { item: runner, at });
  }
  heardRunners.set(heard);
}

export function hearNews({ now, jobs, runners, topics }: FleetNews): void {
  setPlaneTime(now);
  const at = performance.now();
  if (jobs.length > 0) hearJobs(jobs, at);
  if (runners.length > 0) hearRunners(runners, at);
  reread(...topics);
}

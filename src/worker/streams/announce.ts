// Tells viewers and dashboards what a cycle has committed. Whoever misses it catches up from the state.

import type { FleetNews } from '../../protocol/feed.ts';
import { isFinal } from '../../protocol/job-status.ts';
import { ENDED_ON_A_QUESTION } from '../../protocol/work.ts';
import { watchedOn } from '../dispatch/orders.ts';
import type { Cycle } from '../engine/cycle.ts';
import { afterEachCommit } from '../engine/duty.ts';
import type { Loop } from '../engine/loop.ts';
import type { Peer } from '../engine/switchboard.ts';
import { fleetOf } from '../fleet/book.ts';
import { jobsOf } from '../jobs/book.ts';
import { liveJobs } from '../jobs/live.ts';
import { preview } from '../jobs/record.ts';
import { statusOf } from './feed.ts';
import { newBlocksOf } from './packing.ts';
import { topicsOf } from './topics.ts';

const NEWS_JOBS = 100;

function tellViewers(cycle: Cycle): void {
  const { switchboard } = cycle;
  const ids = new Map(jobsOf(cycle).all.map((job) => [job.seq, job.id]));
  for (const { jobSeq, lease, chunks } of newBlocksOf(cycle).rows) {
    switchboard.tellViewers(ids.get(jobSeq) ?? '', { type: 'output', lease, chunks, isStored: true });
  }
  const staleOrFresh = [...fleetOf(cycle).flipped].flatMap((runner) => [...liveJobs(cycle).runningOn(runner.name)]);
  for (const job of new Set([...jobsOf(cycle).moved, ...jobsOf(cycle).changedIn('question'), ...staleOrFresh])) {
    if (!switchboard.isWatched(job.id)) continue;
    const record = jobsOf(cycle).record(job);
    switchboard.tellViewers(
      job.id,
      isFinal(job.status) ? { type: 'end', job: record } : { type: 'status', status: statusOf(record) },
    );
  }
}

const mayHaveMovedInbox = (cycle: Cycle): boolean =>
  ['runs', 'changes'].some((topic) => topicsOf(cycle).has(topic)) ||
  jobsOf(cycle).changedIn('question').length > 0 ||
  jobsOf(cycle).ended.some(({ status, warnings }) => status === 'failed' || warnings.includes(ENDED_ON_A_QUESTION)) ||
  [...jobsOf(cycle).moved].some(({ parentId, createdAt }) => parentId !== null && createdAt === cycle.now);

function newsOf(cycle: Cycle): FleetNews | undefined {
  const [jobs, fleet] = [jobsOf(cycle), fleetOf(cycle)];
  const { changed } = jobs;
  const isMany = changed.length > NEWS_JOBS;
  // A runner that turns online or offline changes whether its jobs are stale.
  const topics = [...topicsOf(cycle), ...(isMany || fleet.flipped.size > 0 ? ['jobs'] : [])];
  if (!topics.includes('inbox') && mayHaveMovedInbox(cycle)) topics.push('inbox');
  const busier = [...jobs.moved].flatMap(({ runnerName }) => fleet.named(runnerName) ?? []);
  const runners = [...new Set([...fleet.changed, ...fleet.heard, ...busier])].map(fleet.record);
  if (changed.length + runners.length + topics.length === 0) return undefined;
  return { type: 'news', now: cycle.now, jobs: isMany ? [] : changed.map(jobs.record).map(preview), runners, topics };
}

export const announce = afterEachCommit('tell viewers and dashboards', (cycle) => {
  tellViewers(cycle);
  cycle.switchboard.tellDashboards(() => newsOf(cycle));
});

/** The runner holds the output since the last block, so a viewer that joins in between gets it from there. */
export const welcomeViewer = (peer: Peer, loop: Loop) => tellWatched(peer, loop, true);

/** Each piece of live output is a request, so it ends with the last viewer. */
export const dismissViewer = (peer: Peer, loop: Loop) => tellWatched(peer, loop, false);

async function tellWatched(peer: Peer, loop: Loop, hasJoined: boolean): Promise<void> {
  if (peer.kind !== 'viewer') return;
  // What is stored can be read even while nothing can be written.
  const memory = await loop.uncommittedMemory().catch(() => undefined);
  const job = memory && liveJobs({ memory }).job(peer.jobId);
  if (!memory || job?.status !== 'running' || !job.runnerName) return;
  const { switchboard } = loop;
  const watched = watchedOn(job.runnerName, { memory, switchboard });
  switchboard.push(job.runnerName, { watched, joined: hasJoined ? [job.id] : [] });
}

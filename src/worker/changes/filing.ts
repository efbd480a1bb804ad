// Keeps changes in step with their jobs: a job that ends with commits becomes a change, or the head of one.

import { isFinal } from '../../protocol/job-status.ts';
import { shortId } from '../../protocol/text.ts';
import { worktreeOptions } from '../../protocol/work.ts';
import { type Cycle, perCycle } from '../engine/cycle.ts';
import type { Duty } from '../engine/duty.ts';
import { jobsOf } from '../jobs/book.ts';
import { ROWS_AT_ONCE } from '../jobs/endings.ts';
import type { JobRow } from '../jobs/schema.ts';
import { changesOf } from './book.ts';
import { notePull, TO_PUSH, wantPullRequest } from './pull-request.ts';
import { noteLanding, noteMending } from './results.ts';
import { askedBy, hasCommits, isClosed, isInRepositoryOf, newChange } from './rules.ts';
import type { ChangeRow } from './schema.ts';
import { changesOnBranches, fileUnder, overlookedJobs, overlookedTimer } from './store.ts';
import { askToLand, withdraw } from './transitions.ts';

const isNew = (cycle: Cycle, job: JobRow): boolean => job.leases.length === 0 && jobsOf(cycle).moved.has(job);

const concernsChanges = (cycle: Cycle, job: JobRow): boolean => {
  if (job.errand?.landing) return isFinal(job.status) || job.work?.results !== undefined;
  if (isFinal(job.status)) return job.changeId !== null || hasCommits(job);
  return job.changeId !== null && isNew(cycle, job);
};

export function noteFollowUp(cycle: Cycle, change: ChangeRow, job: JobRow): void {
  const { id, payload } = job;
  changesOf(cycle).change(change, { jobIds: [...change.jobIds, id], activeJobIds: [...change.activeJobIds, id] });
  // The pull request may have been asked for after the first job, and people may have pushed to it.
  const worktree = { ...worktreeOptions(payload.worktree), pr: true };
  if (change.pull) jobsOf(cycle).change(job, { payload: { ...payload, worktree } });
}

/** It is a branch's tip that lands, so a follow-up's work would land unread if the change stayed in the queue. */
async function noteNewJob(cycle: Cycle, job: JobRow): Promise<void> {
  const change = changesOf(cycle).known(job.changeId);
  if (!change || change.jobIds.includes(job.id)) return;
  if (isClosed(change)) return jobsOf(cycle).change(job, { changeId: null });
  noteFollowUp(cycle, change, job);
  await withdraw(cycle, change, `Job ${shortId(job.id)} followed it up before it had landed.`);
}

function parentsOf(cycle: Cycle, job: JobRow): ChangeRow[] {
  const book = changesOf(cycle);
  const inherited = job.inputs.flatMap(
    ({ jobId, branch }) => (branch && book.known(jobsOf(cycle).known(jobId)?.changeId ?? null)) || [],
  );
  const { base } = askedBy(job);
  const based = book.all.filter((other) => other.branch === base && !isClosed(other) && isInRepositoryOf(other, job));
  return [...new Set([...inherited, ...based])];
}

/** The change that a job's ending is news to, if any. */
function changeFor(cycle: Cycle, job: JobRow): ChangeRow | undefined {
  const book = changesOf(cycle);
  const own = book.known(job.changeId);
  if (own?.activeJobIds.includes(job.id)) {
    book.change(own, { activeJobIds: own.activeJobIds.filter((id) => id !== job.id) });
    if (!isClosed(own)) return own;
    // Its change has landed meanwhile, so what it has added is a new one.
    if (job.work?.commit === own.commit) return undefined;
    book.change(own, { jobIds: own.jobIds.filter((id) => id !== job.id) });
  } else if (own) {
    // A job that was stopped tells of its last commit afterwards.
    const isLate = job.seq >= own.head.seq && (job.work?.commit ?? own.head.commit) !== own.head.commit;
    return isLate && !isClosed(own) ? own : undefined;
  }
  if (!hasCommits(job)) return undefined;
  const onItsBranch = book.all.find(
    (other) => other.branch === job.work?.branch && !isClosed(other) && isInRepositoryOf(other, job),
  );
  return onItsBranch ?? newChange(job, parentsOf(cycle, job));
}

async function noteEnding(cycle: Cycle, job: JobRow): Promise<ChangeRow | undefined> {
  const change = changeFor(cycle, job);
  if (!change) return undefined;
  const book = changesOf(cycle);
  const { commit, diffstat = change.diffstat, verification, repository, target, remote, pushed } = job.work ?? {};
  const isDone = job.status === 'done';
  book.change(change, { jobIds: [...new Set([...change.jobIds, job.id])] });
  if (commit && job.seq >= change.head.seq && (isDone || commit !== change.commit)) {
    // A further job on the branch does not take the check or the sandbox off the work that is there.
    const latest = askedBy(job);
    const sandbox = latest.sandbox ?? change.asked.sandbox;
    const asked = { ...(change.asked.check && !job.payload.verify ? change.asked : latest), sandbox };
    book.change(change, {
      ...{ commit, diffstat, asked },
      head: { jobId: job.id, seq: job.seq, commit, summaryJobId: job.errand ? change.head.summaryJobId : job.id },
      ...{ finished: isDone, verified: isDone && verification?.passed === true, error: null, errorKind: null },
      repository: change.repository ?? repository ?? null,
      remote: remote ?? change.remote,
      target: change.target ?? (change.stackedOn.length > 0 ? null : (target ?? null)),
    });
    if (isDone && worktreeOptions(job.payload.worktree)?.pr) await wantPullRequest(cycle, change);
    if (isDone) notePull(cycle, change, pushed ? { ...TO_PUSH, pushed: commit, isToPush: false } : TO_PUSH);
  }
  if (job.errand?.mending) noteMending(cycle, change, job);
  else {
    await withdraw(cycle, change, `Job ${shortId(job.id)} changed it before it had landed.`);
    const isReady = isDone && change.activeJobIds.length === 0;
    if (isReady && worktreeOptions(job.payload.worktree)?.land) askToLand(cycle, change, {}, cycle.now, job.createdBy);
  }
  return change;
}

async function file(cycle: Cycle, jobs: JobRow[]): Promise<void> {
  const [book, jobBook] = [changesOf(cycle), jobsOf(cycle)];
  const { landings = [], others = [] } = Object.groupBy(jobs, ({ errand }) =>
    errand?.landing ? 'landings' : 'others',
  );
  const ended = others.filter((job) => isFinal(job.status));
  const inherited = await jobBook.findAll(
    ended.flatMap(({ inputs }) => inputs.flatMap(({ jobId, branch }) => (branch ? jobId : []))),
  );
  await book.read([...others, ...inherited.values()].flatMap(({ changeId }) => changeId ?? []));
  const branches = ended.flatMap((job) =>
    [job.work?.branch, askedBy(job).base].flatMap((branch): [string, string][] =>
      branch ? [[job.runnerName ?? '', branch]] : [],
    ),
  );
  if (branches.length > 0) for (const row of await changesOnBranches(cycle.db, branches)) book.adopt(row);

  const filed: JobRow[] = [];
  for (const job of others.sort((a, b) => a.seq - b.seq)) {
    if (isNew(cycle, job)) await noteNewJob(cycle, job);
    const change = isFinal(job.status) && (await noteEnding(cycle, job));
    if (change && job.changeId !== change.id) filed.push(Object.assign(job, { changeId: change.id }));
  }
  cycle.write(...fileUnder(cycle.db, filed));
  for (const job of landings) await noteLanding(cycle, job);
}

const noted = perCycle(() => new Map<JobRow, JobRow['status']>());

export const followJobs: Duty = {
  name: 'keep changes in step with their jobs',
  phase: 'consequences',
  async perform(cycle) {
    const news = jobsOf(cycle).changed.filter(
      (job) => concernsChanges(cycle, job) && noted(cycle).get(job) !== job.status,
    );
    for (const job of news) noted(cycle).set(job, job.status);
    if (news.length > 0) await file(cycle, news);
    return news.length > 0;
  },
  async catchUp(cycle) {
    overlookedTimer.dueBy(cycle, cycle.now);
    return false;
  },
};

/** The next part waits for an alarm of its own, which has its own allowance of queries. */
export const fileOverlooked = overlookedTimer.duty('make changes of earlier jobs', async (cycle) => {
  const jobs = await overlookedJobs(cycle.db);
  await file(cycle, jobs.map(jobsOf(cycle).adopt));
  return jobs.length === ROWS_AT_ONCE ? cycle.now + 1 : null;
});

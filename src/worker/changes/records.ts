// Changes as the API shows them.

import { CHANGE_STATES, type Change, type ChangeFilter, type ChangePage } from '../../protocol/change.ts';
import type { Why } from '../../protocol/job.ts';
import { isFinal } from '../../protocol/job-status.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { problem } from '../../protocol/problem.ts';
import { shortId } from '../../protocol/text.ts';
import type { Database } from '../db/database.ts';
import { readSituation } from '../dispatch/situation.ts';
import { why } from '../dispatch/why.ts';
import { forgeWithId } from '../forges/store.ts';
import type { RouteContext } from '../http/route.ts';
import type { JobRow } from '../jobs/schema.ts';
import { findJob } from '../jobs/store.ts';
import { iso } from '../time.ts';
import { errorOf, inLandingOrder, targetOf } from './rules.ts';
import type { ChangeRow } from './schema.ts';
import { changeIdsByJob, changePage, changesWithIds, type ShownChange, shownChanges } from './store.ts';
import { awaitedJobId, whyChange } from './why.ts';

export const changeRecord = (change: ShownChange): Change => {
  const { id, jobIds, title, branch, commit, runnerName, repository, state, finished, verified, diffstat } = change;
  const { stackedOn, conflictsWith, conflictsWithTarget, errorKind, note, landingJobId, landedCommit } = change;
  const { reviewedJobId, seenJobId, seenFiles, unsentComments } = change;
  return {
    ...{ id, jobIds, title, branch, commit, runnerName, repository, state, finished, verified, diffstat },
    ...{ stackedOn, conflictsWith, conflictsWithTarget, errorKind, note, landingJobId, landedCommit },
    ...{ reviewedJobId, seenJobId, seenFiles, unsentComments },
    by: change.by,
    headJobId: change.head.jobId,
    summaryJobId: change.head.summaryJobId,
    activeJobId: change.activeJobIds.at(-1) ?? null,
    target: targetOf(change),
    error: errorOf(change),
    pullRequest: change.pull?.shown ?? null,
    wantsPullRequest: change.pull !== null,
    createdAt: iso(change.createdAt),
    updatedAt: iso(change.updatedAt),
  };
};

function noChange(job: JobRow) {
  const reason = job.errand?.landing
    ? 'It is a landing.'
    : !job.payload.worktree
      ? 'Only a job with a worktree makes one.'
      : isFinal(job.status)
        ? 'It has committed nothing.'
        : `It is still ${job.status}.`;
  return problem('not_found', `Job ${shortId(job.id)} has no change. ${reason} See the changes with: bifrost changes`);
}

/** The id of the change that has a job with this id, name or start of an id. */
export async function changeIdOf(db: Database, typed: string): Promise<string> {
  const job = await findJob(db, typed);
  if (job.changeId === null) throw noChange(job);
  return job.changeId;
}

/** As `changeIdOf` for each, in a number of queries that D1 allows. */
export async function changeIdsOf(db: Database, typed: string[]): Promise<string[]> {
  const sure = await changeIdsByJob(db, typed);
  const ids: string[] = [];
  for (const each of typed) ids.push(sure.get(each) ?? (await changeIdOf(db, each)));
  return ids;
}

export async function readChange(db: Database, id: string): Promise<ShownChange> {
  const [change] = await shownChanges(db, [id]);
  if (!change) throw problem('not_found', `Change ${shortId(id)} has expired with the record of its first job.`);
  return change;
}

export async function listChanges(
  db: Database,
  { state, limit = LIMITS.pageMax, cursor }: ChangeFilter,
): Promise<ChangePage> {
  const asked: string[] = state?.length ? state : ['open', 'landing'];
  const states = CHANGE_STATES.filter((each) => asked.includes(each) || asked.includes('all'));
  const isToLand = states.every((each) => each === 'open' || each === 'landing');
  const { rows, nextCursor } = await changePage(db, states, isToLand, limit, cursor);
  return { changes: (isToLand ? inLandingOrder(rows) : rows).map(changeRecord), nextCursor };
}

export async function explainChange(context: RouteContext, change: ChangeRow): Promise<Why> {
  const { db } = context;
  const jobId = awaitedJobId(change);
  const [ofJob, parents, forge] = await Promise.all([
    jobId === undefined
      ? undefined
      : Promise.all([findJob(db, jobId), readSituation(context)]).then(([job, situation]) => why(job, situation)),
    change.request || change.pull ? changesWithIds(db, change.stackedOn) : [],
    change.forgeId ? forgeWithId(db, change.forgeId) : undefined,
  ]);
  return whyChange(change, ofJob, parents, forge?.error);
}

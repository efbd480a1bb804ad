// What a person can do to a change. Asking twice is harmless, since the first answer may have been lost.

import {
  CHANGE_LIMITS,
  type LandManyResult,
  type LandRequest,
  type ReviseRequest,
  type SeenRequest,
} from '../../protocol/change.ts';
import { quoted } from '../../protocol/fields.ts';
import type { Job } from '../../protocol/job.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { problem } from '../../protocol/problem.ts';
import { cutEnd, jsonBytes, shellWord, shortId } from '../../protocol/text.ts';
import type { Cycle } from '../engine/cycle.ts';
import { jobsOf } from '../jobs/book.ts';
import { earlierSubmission, type Idempotency } from '../jobs/idempotency.ts';
import { submissions } from '../jobs/schema.ts';
import { findSubmission } from '../jobs/store.ts';
import { createJob, jobsMadeBy } from '../jobs/submit.ts';
import { DAY_MS } from '../time.ts';
import { changesOf } from './book.ts';
import { revisionPrompt } from './comments.ts';
import { noteFollowUp } from './filing.ts';
import { called, editingFollowUpOf, inLandingOrder, stackFault, targetOf } from './rules.ts';
import type { ChangeRow } from './schema.ts';
import { commentsOn, markSent, openChanges } from './store.ts';
import { askToLand, close, reopen, withdraw } from './transitions.ts';

/** A script that asks for changes one by one gets them checked together. */
const GATHERING_MS = 500;
const SEEN_BYTES = 500_000;
const LANDED_ALREADY = 'It has landed already. To undo that, use git revert.';

const refusal = (change: ChangeRow, reason: string) => problem('conflict', `Change ${called(change)}: ${reason}`);

function busyFault({ id, state, activeJobIds: [jobId] }: ChangeRow): string | undefined {
  if (state === 'landing') return `It is landing. To stop that, run: bifrost cancel ${shortId(id)}`;
  return jobId && `Job ${shortId(jobId)} is at work on it. Wait for that, or run: bifrost cancel ${shortId(jobId)}`;
}

const discardedFault = ({ id, state }: ChangeRow): string | undefined =>
  state === 'discarded' ? `It was discarded. To bring it back, run: bifrost restore ${shortId(id)}` : undefined;

/** `parents` are those that it is stacked on and that are not asked to land with it. */
function landingFault(change: ChangeRow, { into }: LandRequest, parents: ChangeRow[]): string | undefined {
  if (change.state === 'landing' || change.state === 'landed') {
    const target = targetOf(change);
    return into && target && into !== target
      ? `It ${change.state === 'landed' ? 'has landed' : 'is landing'} on ${target} already.`
      : undefined;
  }
  if (into === change.branch) return `${into} is its own branch. Name the one that should get its work.`;
  return discardedFault(change) ?? busyFault(change) ?? stackFault(change, parents);
}

/** The next request may be for a change that this one is stacked on, so that is looked at when its landing starts. */
export async function landChange(cycle: Cycle, id: string, how: LandRequest): Promise<void> {
  const change = await changesOf(cycle).find(id);
  const reason = landingFault(change, how, []);
  if (reason) throw refusal(change, reason);
  if (change.state === 'open') askToLand(cycle, change, how, cycle.now + GATHERING_MS);
}

/** Gives the ids in the order that they land. Without `ids` it takes every open change that can land. */
export async function landChanges(cycle: Cycle, ids: string[] | undefined, how: LandRequest) {
  const book = changesOf(cycle);
  await book.read(ids ?? []);
  const asked = ids
    ? await Promise.all([...new Set(ids)].map((id) => book.find(id)))
    : (await openChanges(cycle.db)).map(book.adopt);
  await book.read(asked.flatMap(({ stackedOn }) => stackedOn));

  const chosen = new Set<ChangeRow>();
  const leftOut: LandManyResult['leftOut'] = [];
  for (const change of inLandingOrder(asked)) {
    const { id, title, finished } = change;
    const unfinished =
      ids || finished ? undefined : `Its job did not get done. To land it as it is, run: bifrost land ${shortId(id)}`;
    const parents = book.parentsOf(change).filter((each) => !chosen.has(each));
    const reason = landingFault(change, how, parents) ?? unfinished;
    if (reason && ids) throw refusal(change, reason);
    if (reason) leftOut.push({ id, title, reason });
    else chosen.add(change);
  }
  const notBefore = cycle.now + (ids?.length === 1 ? GATHERING_MS : 0);
  for (const change of chosen) if (change.state === 'open') askToLand(cycle, change, how, notBefore);
  return { ids: [...chosen].map(({ id }) => id), leftOut };
}

export async function cancelLanding(cycle: Cycle, id: string): Promise<void> {
  const change = await changesOf(cycle).find(id);
  if (change.state === 'landed') throw refusal(change, LANDED_ALREADY);
  await withdraw(cycle, change, 'Its landing was cancelled.');
}

export async function discardChange(cycle: Cycle, id: string): Promise<void> {
  const change = await changesOf(cycle).find(id);
  if (change.state === 'discarded') return;
  const reason = change.state === 'landed' ? LANDED_ALREADY : busyFault(change);
  if (reason) throw refusal(change, reason);
  close(cycle, change, 'discarded', { isUnsettled: true, note: null });
}

export async function restoreChange(cycle: Cycle, id: string): Promise<void> {
  const change = await changesOf(cycle).find(id);
  if (change.state === 'landed') throw refusal(change, `It has landed, so ${change.target} has its work.`);
  if (change.closedAt === null) return;
  if (cycle.now - change.closedAt > CHANGE_LIMITS.restoreDays * DAY_MS) {
    const git = `git branch ${shellWord(change.branch)} ${change.commit}`;
    throw refusal(
      change,
      `It was discarded over ${CHANGE_LIMITS.restoreDays} days ago. If git on ${change.runnerName} still has it, run there: ${git}`,
    );
  }
  reopen(cycle, change, null);
  changesOf(cycle).change(change, { isUnsettled: true });
}

export async function reviseChange(
  cycle: Cycle,
  id: string,
  { prompt }: ReviseRequest,
  idempotency?: Idempotency,
): Promise<Job> {
  const jobs = jobsOf(cycle);
  const change = await changesOf(cycle).find(id);
  const unsent = (await commentsOn(cycle.db, id)).filter(({ sentToJobId }) => sentToJobId === null);
  const last = await jobs.find(change.jobIds.at(-1) ?? id);
  const stored = idempotency && (await findSubmission(cycle.db, idempotency.tokenId, idempotency.key));
  const earlier = idempotency && earlierSubmission(cycle, idempotency, stored);
  if (earlier) return jobs.record((await jobsMadeBy(cycle, earlier, stored !== undefined))[0] ?? last);
  const landed =
    change.state === 'landed' && `It has landed already. For more work, run: bifrost resume ${shortId(last.id)} "TASK"`;
  const agentless = last.backend === 'shell' && 'A shell job made it, so it has no agent to revise it.';
  const reason = landed || discardedFault(change) || busyFault(change) || agentless;
  if (reason) throw refusal(change, reason);
  if (unsent.length === 0 && prompt === undefined) {
    throw problem(
      'invalid_request',
      `Change ${shortId(id)} has no unsent comments. Comment on it first, or give a prompt.`,
    );
  }

  const title = cutEnd(`Revise: ${change.title}`, LIMITS.titleChars);
  const job = createJob(cycle, {
    ...editingFollowUpOf(change, last, revisionPrompt(unsent, prompt)),
    title,
    changeId: id,
  });
  if (idempotency)
    cycle.newRows(submissions).push({ ...idempotency, firstSeq: job.seq, count: 1, createdAt: cycle.now });
  if (last.status !== 'done') jobs.change(last, { successorId: job.id });
  noteFollowUp(cycle, change, job);
  cycle.write(markSent(cycle.db, unsent, job.id));
  return jobs.record(job);
}

export async function markSeen(cycle: Cycle, id: string, { jobId, files }: SeenRequest): Promise<void> {
  const change = await changesOf(cycle).find(id);
  if (jobId !== undefined && !change.jobIds.includes(jobId)) {
    throw problem('invalid_request', `jobId must be one of the change's jobIds, not ${quoted(jobId)}.`);
  }
  const seenFiles = Object.fromEntries(
    Object.entries({ ...change.seenFiles, ...files }).filter(([, version]) => version),
  );
  if (jsonBytes(seenFiles) > SEEN_BYTES)
    throw problem('too_large', `The files marked as seen can take ${SEEN_BYTES} bytes at most.`);
  changesOf(cycle).annotate(change, { seenFiles, seenJobId: jobId ?? change.seenJobId });
}

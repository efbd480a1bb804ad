import type { Job } from '../../protocol/job.ts';
import { cutMiddle } from '../../protocol/text.ts';
import type { Cycle } from '../engine/cycle.ts';
import { keepAttachments, requireUploaded } from '../files/uses.ts';
import { fleetOf } from '../fleet/book.ts';
import { backendsIn, requireKnownBackends } from '../fleet/known-backends.ts';
import { randomHex } from '../secrets.ts';
import { settingsOf } from '../settings/store.ts';
import { messageEvent } from '../talk/rules.ts';
import { jobsOf } from './book.ts';
import { findAwaited, link } from './chains.ts';
import { earlierSubmission, type Idempotency } from './idempotency.ts';
import { liveJobs, wakeTimer } from './live.ts';
import { choicesFor, type JobDraft, newJob, taskOf } from './new-job.ts';
import { type JobRow, type SubmissionRow, submissions } from './schema.ts';
import { findSubmission, jobsFrom } from './store.ts';
import { queueOf } from './transitions.ts';

const PROMPT_EVENT_CHARS = 4000;

export const recordPrompt = (cycle: Cycle, job: JobRow, by = cycle.by): void =>
  jobsOf(cycle).appendEvent(job, 'prompt', cutMiddle(taskOf(job.payload), PROMPT_EVENT_CHARS), {}, by);

/** For a draft with no `after`. One that has it goes through `submit`. */
export function createJob(cycle: Cycle, draft: JobDraft): JobRow {
  const settings = { defaultBackend: cycle.variables.BIFROST_BACKEND, ...settingsOf(cycle) };
  const choices = choicesFor(draft.type, draft.payload, settings, fleetOf(cycle).all);
  const asks = settings.ask && draft.payload.ask === undefined && choices[0].backend !== 'shell';
  const payload = asks ? { ...draft.payload, ask: true } : draft.payload;
  const job = newJob(
    { createdBy: cycle.by, ...draft, payload },
    randomHex(8),
    ++liveJobs(cycle).lastSeq,
    choices,
    cycle.now,
  );
  job.queue = queueOf(job);
  jobsOf(cycle).create(job);
  recordPrompt(cycle, job, job.createdBy);
  for (const message of job.messages ?? []) jobsOf(cycle).appendEvent(job, ...messageEvent(message));
  keepAttachments(cycle, job);
  wakeTimer.dueBy(cycle, job.wakeAt);
  return job;
}

/** Creates the jobs, unless the same request already has: then it gives those, as they are now. */
export async function submit(cycle: Cycle, drafts: JobDraft[], idempotency?: Idempotency): Promise<Job[]> {
  const awaited = await findAwaited(cycle, drafts);
  // A follow-up goes on without those that have expired.
  await requireUploaded(
    cycle,
    drafts.flatMap(({ payload, parent }) => (!parent && payload.attachments) || []),
  );
  if (idempotency) {
    const stored = cycle.guess() ? undefined : await findSubmission(cycle.db, idempotency.tokenId, idempotency.key);
    const earlier = earlierSubmission(cycle, idempotency, stored);
    if (earlier) return (await jobsMadeBy(cycle, earlier, stored !== undefined)).map(jobsOf(cycle).record);
    cycle.newRows(submissions).push({
      ...idempotency,
      firstSeq: liveJobs(cycle).lastSeq + 1,
      count: drafts.length,
      createdAt: cycle.now,
    });
  }
  const jobs = drafts.map((draft) => createJob(cycle, draft));
  for (const job of jobs) if (job.name !== null) awaited.set(job.name, job);
  for (const [place, job] of jobs.entries()) {
    const after = new Set(drafts[place]?.after?.flatMap((reference) => awaited.get(reference) ?? []));
    if (after.size > 0) link(cycle, job, [...after]);
  }
  return jobs.map(jobsOf(cycle).record);
}

/** For what a client has posted: one job, or a list. */
export function submitPosted(cycle: Cycle, posted: JobDraft | JobDraft[], idempotency?: Idempotency): Promise<Job[]> {
  const named = Array.isArray(posted)
    ? posted.flatMap(({ payload }, place) => backendsIn(payload, `[${place}].payload`))
    : backendsIn(posted.payload);
  requireKnownBackends(cycle, named);
  return submit(cycle, [posted].flat(), idempotency);
}

export async function jobsMadeBy(
  cycle: Cycle,
  { firstSeq, count }: SubmissionRow,
  isStored: boolean,
): Promise<JobRow[]> {
  if (isStored) return (await jobsFrom(cycle.db, firstSeq, count)).map(jobsOf(cycle).adopt);
  return jobsOf(cycle).all.filter(({ seq }) => seq >= firstSeq && seq < firstSeq + count);
}

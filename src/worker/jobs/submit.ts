import type { Job } from '../../protocol/job.ts';
import { cutMiddle } from '../../protocol/text.ts';
import type { Turn } from '../engine/cycle.ts';
import { randomHex } from '../secrets.ts';
import { findAwaited, link } from './chains.ts';
import { earlierSubmission, type Idempotency } from './idempotency.ts';
import { choicesFor, type JobDraft, newJob, taskOf } from './new-job.ts';
import type { JobRow, SubmissionRow } from './schema.ts';
import { findSubmission, jobsFrom } from './store.ts';
import { queueOf } from './transitions.ts';

const PROMPT_EVENT_CHARS = 4000;

/** For a draft with no `after`. One that has it goes through `submit`. */
export function createJob(turn: Turn, draft: JobDraft): JobRow {
  const { memory } = turn;
  const settings = { defaultBackend: turn.variables.BIFROST_BACKEND, ...memory.settings };
  const choices = choicesFor(draft.type, draft.payload, settings, memory.allRunners);
  memory.lastSeq += 1;
  const job = newJob(draft, randomHex(8), memory.lastSeq, choices, turn.now);
  job.queue = queueOf(job);
  turn.create(job);
  turn.appendEvent(job, 'prompt', cutMiddle(taskOf(job.payload), PROMPT_EVENT_CHARS));
  turn.dueBy('jobs', job.wakeAt);
  return job;
}

/** Creates the jobs, unless the same request already has: then it gives those, as they are now. */
export async function submit(turn: Turn, drafts: JobDraft[], idempotency?: Idempotency): Promise<Job[]> {
  const awaited = await findAwaited(turn, drafts);
  if (idempotency) {
    const stored = await findSubmission(turn.db, idempotency.tokenId, idempotency.key);
    const earlier = earlierSubmission(turn, idempotency, stored);
    if (earlier) return (await jobsOf(turn, earlier, stored !== undefined)).map(turn.record);
    turn.submissions.push({
      ...idempotency,
      firstSeq: turn.memory.lastSeq + 1,
      count: drafts.length,
      createdAt: turn.now,
    });
  }
  const jobs = drafts.map((draft) => createJob(turn, draft));
  for (const job of jobs) if (job.name !== null) awaited.set(job.name, job);
  for (const [place, job] of jobs.entries()) {
    const after = new Set(drafts[place]?.after?.flatMap((reference) => awaited.get(reference) ?? []));
    if (after.size > 0) link(turn, job, [...after]);
  }
  return jobs.map(turn.record);
}

async function jobsOf(turn: Turn, { firstSeq, count }: SubmissionRow, isStored: boolean): Promise<JobRow[]> {
  if (isStored) return (await jobsFrom(turn.db, firstSeq, count)).map(turn.adopt);
  return turn.jobs.filter(({ seq }) => seq >= firstSeq && seq < firstSeq + count);
}

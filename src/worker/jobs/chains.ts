// `after`: a job stays scheduled until others are done.
import type { Input } from '../../protocol/exchange.ts';
import { nearMiss, quoted } from '../../protocol/fields.ts';
import { failedText, isFinal } from '../../protocol/job-status.ts';
import { Problem, problem } from '../../protocol/problem.ts';
import { cutMiddle, SHORT_ID_CHARS, shortId } from '../../protocol/text.ts';
import type { Cycle } from '../engine/cycle.ts';
import { retryBoth } from './advice.ts';
import { jobsOf } from './book.ts';
import { onJobsEnded } from './endings.ts';
import { wakeTimer } from './live.ts';
import type { JobDraft } from './new-job.ts';
import { dependencies, type JobRow } from './schema.ts';
import { dependentsOf, isStillAwaited } from './store.ts';
import { enqueue, fail } from './transitions.ts';

/** Shared among all the outputs that a job inherits. */
const INHERITED_CHARS = 30_000;
/** Each is a query of its own, and a request has few of those. */
const MAX_PREFIXES = 20;
const SHORT_ID = new RegExp(`^(#?job-)?[0-9a-f]{${SHORT_ID_CHARS},}$`, 'i');
const FULL_ID = /^[0-9a-f]{16}$/;

/** The stored jobs that the drafts wait for, by what the drafts call them. Names within the list are left out. */
export async function findAwaited(cycle: Cycle, drafts: JobDraft[]): Promise<Map<string, JobRow>> {
  const names = drafts.flatMap(({ name }) => name ?? []);
  const references = [...new Set(drafts.flatMap(({ after }) => after ?? [])).difference(new Set(names))];
  if (references.length === 0) return new Map();
  // In a list with names, a misspelt one such as `db` must not be taken for a stored job's name or the start of its id.
  const hasOwnNames = drafts.length > 1 && names.length > 0;
  const mayBeStored = (reference: string) => !hasOwnNames || SHORT_ID.test(reference);
  const prefixes = references.filter((reference) => !FULL_ID.test(reference) && mayBeStored(reference));
  const found = await jobsOf(cycle).findAll(references.filter((reference) => FULL_ID.test(reference)));
  for (const prefix of prefixes.slice(0, MAX_PREFIXES)) {
    try {
      found.set(prefix, await jobsOf(cycle).find(prefix));
    } catch (error) {
      if (!(error instanceof Problem && error.code === 'not_found')) throw error;
    }
  }

  const unknown = references.find((reference) => !found.has(reference));
  if (unknown === undefined) return found;
  const place = drafts.findIndex(({ after }) => after?.includes(unknown));
  const field = drafts.length > 1 ? `[${place}].after` : 'after';
  const message =
    prefixes.indexOf(unknown) >= MAX_PREFIXES
      ? `${field} has ${quoted(unknown)}, but a request can shorten only ${MAX_PREFIXES} ids. Give them whole.`
      : `${field} has ${quoted(unknown)}, which is neither a job's id nor a name in this list.${hasOwnNames ? nearMiss(unknown, names) : ''}`;
  throw problem('invalid_request', message, [{ field, message }]);
}

/** Records what a new job waits for, and moves it on if that has already ended. */
export function link(cycle: Cycle, job: JobRow, awaited: JobRow[]): void {
  const waiting = awaited.filter(({ status }) => !isFinal(status));
  jobsOf(cycle).change(job, { after: awaited.map(({ id }) => id), awaiting: awaited.map(({ id }) => id) });
  for (const other of waiting) {
    cycle.newRows(dependencies).push({ onSeq: other.seq, jobSeq: job.seq });
    jobsOf(cycle).change(other, { hasDependents: true });
  }
  for (const other of awaited) if (isFinal(other.status)) noteEnding(cycle, job, other);
}

export const releaseDependents = onJobsEnded(
  'move on the jobs that come after others',
  isStillAwaited,
  async (cycle, ended) => {
    const awaited = ended.filter((job) => job.hasDependents);
    if (awaited.length === 0) return;
    const seqsWhere = (isDone: boolean) =>
      awaited.filter(({ status }) => (status === 'done') === isDone).map(({ seq }) => seq);
    for (const row of await dependentsOf(cycle.db, seqsWhere(true), seqsWhere(false))) jobsOf(cycle).adopt(row);

    const waitingFor = Map.groupBy(
      jobsOf(cycle).all.flatMap((job) => job.awaiting.map((id) => ({ id, job }))),
      ({ id }) => id,
    );
    // The set grows as a failure runs down the chain.
    const passing = new Set(awaited);
    for (const other of passing) {
      for (const { job } of waitingFor.get(other.id) ?? []) {
        noteEnding(cycle, job, other);
        if (job.status === 'failed') passing.add(job);
      }
    }
  },
);

function noteEnding(cycle: Cycle, job: JobRow, other: JobRow): void {
  if (job.status !== 'scheduled') return;
  if (other.status !== 'done') {
    const how = other.status === 'failed' ? failedText(other) : 'was cancelled';
    const advice = `${retryBoth(other.id)}bifrost retry ${shortId(job.id)}`;
    fail(cycle, job, 'dependency', `It came after job ${shortId(other.id)} (${other.title}), which ${how}. ${advice}`);
    return;
  }
  const awaiting = job.awaiting.filter((id) => id !== other.id);
  jobsOf(cycle).change(job, { awaiting, ...inheritance(job, other) });
  if (awaiting.length > 0) return;
  if (job.scheduledAt === null || job.scheduledAt <= cycle.now) enqueue(cycle, job, 'All that it came after is done.');
  else {
    jobsOf(cycle).change(job, { wakeAt: job.scheduledAt });
    wakeTimer.dueBy(cycle, job.scheduledAt);
  }
}

function inheritance(job: JobRow, other: JobRow): Partial<JobRow> {
  if (job.inherit.length === 0) return {};
  const { branch, commit, pushed } = job.inherit.includes('branch') ? (other.work ?? {}) : {};
  const input: Input = { jobId: other.id, title: other.title, branch, commit, pushed };
  if (job.inherit.includes('output')) {
    input.output = cutMiddle(other.lastMessage ?? other.output ?? '', Math.floor(INHERITED_CHARS / job.after.length));
  }
  const inputs = [...job.inputs, input].sort((a, b) => job.after.indexOf(a.jobId) - job.after.indexOf(b.jobId));
  // A branch that was not pushed exists on one machine only.
  return { inputs, runner: job.runner ?? (branch && !pushed ? other.runnerName : null) };
}

// Every change of a change's state is one of these.

import type { LandRequest } from '../../protocol/change.ts';
import { isFinal } from '../../protocol/job-status.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { counted, cutMiddle, shellWord, shortId } from '../../protocol/text.ts';
import { type Cycle, perCycle } from '../engine/cycle.ts';
import type { Duty } from '../engine/duty.ts';
import { jobsOf } from '../jobs/book.ts';
import { cancel } from '../jobs/transitions.ts';
import { notify } from '../notifications/outbox.ts';
import { newsText } from '../notifications/wording.ts';
import { changesOf } from './book.ts';
import { notePull, TO_PUSH } from './pull-request.ts';
import type { ChangeRow, LandingRequest } from './schema.ts';

const settledNews = perCycle(() => ({ landed: new Set<ChangeRow>(), failed: new Set<ChangeRow>() }));

export function askToLand(
  cycle: Cycle,
  change: ChangeRow,
  { into, method = 'merge', push }: LandRequest,
  notBefore: number,
  by = cycle.by,
): void {
  const request: LandingRequest = {
    ...{ step: 'waiting', into: into ?? null, method, push: push ?? change.asked.push, notBefore },
    ...{ failedChecks: [], mendings: 0, spent: null },
  };
  const reviewedJobId = change.head.jobId;
  changesOf(cycle).change(change, {
    state: 'landing',
    by,
    request,
    reviewedJobId,
    error: null,
    errorKind: null,
    note: null,
  });
  if (change.pull && change.pull.pushed !== change.commit) notePull(cycle, change, TO_PUSH);
}

export function advance(cycle: Cycle, change: ChangeRow, fields: Partial<LandingRequest>): void {
  if (change.request) changesOf(cycle).annotate(change, { request: { ...change.request, ...fields } });
}

export function reopen(cycle: Cycle, change: ChangeRow, note: string | null): void {
  changesOf(cycle).change(change, { state: 'open', by: cycle.by, request: null, closedAt: null, note });
}

/** Takes a change out of the queue, if it is there, and stops its landing or mending. The rest of its batch wait again. */
export async function withdraw(cycle: Cycle, change: ChangeRow, note: string): Promise<void> {
  const { request, landingJobId } = change;
  const jobId = request && { waiting: null, landing: landingJobId, mending: request.fault?.jobId }[request.step];
  const [job] = (await jobsOf(cycle).findAll(jobId ? [jobId] : [])).values();
  if (change.state !== 'landing') return;
  reopen(cycle, change, note);
  if (!job || isFinal(job.status)) return;
  cancel(cycle, job, `The landing of change ${shortId(change.id)} was cancelled.`);
  for (const other of changesOf(cycle).landing) {
    if (other.request?.step === 'landing' && other.landingJobId === job.id) advance(cycle, other, { step: 'waiting' });
  }
}

/** A request ends with its failure, and a plain `bifrost land` would then land elsewhere, or in another way. */
function flagsToRepeat({ request, target }: ChangeRow): string {
  const { into, method = 'merge' } = request ?? {};
  const flags = `${into && into !== target ? ` --into ${shellWord(into)}` : ''}${method === 'merge' ? '' : ` --method ${method}`}`;
  return flags && `\nTo land it as was asked, add:${flags}`;
}

export function failToLand(cycle: Cycle, change: ChangeRow, errorKind: ChangeRow['errorKind'], message: string): void {
  const error = cutMiddle(message + flagsToRepeat(change), LIMITS.errorChars);
  reopen(cycle, change, null);
  changesOf(cycle).change(change, { errorKind, error });
  settledNews(cycle).failed.add(change);
}

/** With `isUnsettled` among the fields, its runner clears its branch and worktree away. */
export function close(
  cycle: Cycle,
  change: ChangeRow,
  state: 'landed' | 'discarded',
  fields: Partial<ChangeRow>,
): void {
  if (state === 'landed' && change.state === 'landing') settledNews(cycle).landed.add(change);
  changesOf(cycle).change(change, {
    state,
    by: change.state === 'landing' ? change.by : cycle.by,
    request: null,
    closedAt: cycle.now,
    error: null,
    errorKind: null,
    ...fields,
  });
}

const listed = (changes: ChangeRow[]) =>
  changes.map(({ id, title, branch, target }) => ({ id, title, branch, target }));

/** Changes that are settled together make one notification. */
export const tellOfLandings: Duty = {
  name: 'tell of landings',
  phase: 'dispatch',
  perform(cycle) {
    const [landed, failed] = [[...settledNews(cycle).landed], [...settledNews(cycle).failed]];
    if (landed.length > 0) {
      const lines = landed.map(({ title, verified, note }) =>
        [title, !verified && '(unverified)', note].filter(Boolean).join(' '),
      );
      const text = newsText(`${counted(landed.length, 'change')} landed.`, lines.join('\n'));
      notify(cycle, { type: 'done', data: { text, changes: listed(landed) } });
    }
    if (failed.length > 0) {
      const lines = failed.map(({ title, error }) => `${title}: ${error}`);
      const text = newsText(
        `${counted(failed.length, 'change')} could not land.`,
        lines.join('\n'),
        'See: bifrost changes',
      );
      notify(cycle, {
        type: 'failed',
        data: { text, changes: listed(failed), item: failed.length === 1 ? failed[0]?.id : undefined },
      });
    }
    return false;
  },
};

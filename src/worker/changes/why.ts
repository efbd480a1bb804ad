// Why a change is in its state, and what would move it on.

import type { Why } from '../../protocol/job.ts';
import { shortId } from '../../protocol/text.ts';
import { called, targetOf } from './rules.ts';
import type { ChangeRow } from './schema.ts';

/** The job that a change waits for, if any. */
export const awaitedJobId = ({ request, landingJobId, activeJobIds }: ChangeRow): string | undefined =>
  (request?.step === 'landing' ? landingJobId : activeJobIds.at(-1)) ?? undefined;

/** `ofJob` is the why of that job, and `parents` are what it is stacked on. */
export function whyChange(change: ChangeRow, ofJob: Why | undefined, parents: ChangeRow[]): Why {
  const { state, request, runnerName, note, landedCommit, error, errorKind } = change;
  const [id, jobId] = [shortId(change.id), shortId(awaitedJobId(change) ?? '')];
  const target = targetOf(change) ?? 'its target';
  const because = (code: string, summary: string, fix: string | null = null): Why => ({
    code,
    summary: [summary, note].filter(Boolean).join('\n'),
    fix,
    runner: runnerName,
  });
  const uncleared = change.isUnsettled ? ` ${runnerName} has yet to clear its branch away.` : '';
  if (state === 'landed')
    return because(
      state,
      `It is on ${target} as of ${landedCommit}${change.verified ? '' : ', unverified'}.${uncleared}`,
    );
  if (state === 'discarded')
    return because(state, `It was discarded.${uncleared}`, `To bring it back: bifrost restore ${id}`);
  if (ofJob) {
    const isMoving = ofJob.code === 'running' || ofJob.code === 'starting';
    const fix = isMoving ? `To watch: bifrost logs ${jobId} --follow` : ofJob.fix;
    if (request?.step === 'landing')
      return because(isMoving ? 'landing' : ofJob.code, `Job ${jobId} lands it on ${target}. ${ofJob.summary}`, fix);
    if (request?.fault)
      return because('mending', `${request.fault.text}\nIts agent mends that in job ${jobId}. ${ofJob.summary}`, fix);
    return because('revising', `Job ${jobId} follows it up. ${ofJob.summary}`, fix);
  }
  if (request) {
    const parent = parents.find((other) => other.request && other.request.step !== 'waiting');
    return parent
      ? because(
          'stacked',
          `It lands after ${called(parent)}, which it is stacked on.`,
          `See: bifrost why ${shortId(parent.id)}`,
        )
      : because(
          'queued',
          `It is in the queue for ${target}, and goes into the next landing there.`,
          'See what is ahead of it: bifrost changes',
        );
  }
  if (error && errorKind) return because(errorKind, `It could not land. ${error}`, `To try again: bifrost land ${id}`);
  if (change.finished)
    return because(
      'open',
      'It waits for your review.',
      `To read it: bifrost review ${id}\nTo land it: bifrost land ${id}`,
    );
  return because(
    'unfinished',
    'Its job did not get done, so it may be incomplete.',
    `See: bifrost why ${shortId(change.head.jobId)}`,
  );
}

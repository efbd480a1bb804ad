// Why a change is in its state, and what would move it on.

import type { Why } from '../../protocol/job.ts';
import { pullRequestState } from '../../protocol/pull-request-state.ts';
import { shortId } from '../../protocol/text.ts';
import { called, targetOf } from './rules.ts';
import type { ChangeRow } from './schema.ts';

/** The job that a change waits for, if any. */
export const awaitedJobId = ({ request, landingJobId, activeJobIds }: ChangeRow): string | undefined =>
  (request?.step === 'landing' ? landingJobId : activeJobIds.at(-1)) ?? undefined;

type Because = [code: string, summary: string, fix: string | null];

function whyPull(change: ChangeRow, parents: ChangeRow[], forgeError?: string | null): Because | undefined {
  const { pull, request, runnerName, error } = change;
  if (!pull || error) return undefined;
  const id = shortId(change.id);
  const { shown, pushError, fault, isToPush } = pull;
  const stuck = pushError ?? fault ?? shown?.needsPerson;
  if (stuck) return ['pull_request_stuck', stuck, `Once that is mended: bifrost pr ${id}`];
  if (forgeError) return ['forge', forgeError, null];
  if (isToPush)
    return ['pushing', `${runnerName} has yet to push its branch.`, 'See that it is online: bifrost runners'];
  const parent = parents.find((other) => (request ? other.request : other.closedAt === null && !other.pull?.shown));
  if (parent && (request || !shown)) {
    return [
      'stacked',
      `It comes after ${called(parent)}, which it is stacked on.`,
      `See: bifrost why ${shortId(parent.id)}`,
    ];
  }
  if (!shown) return ['opening', 'Its pull request is about to be opened.', null];
  const state = `${shown.url} (${pullRequestState(shown)})`;
  return request
    ? [
        'merging',
        `It is merged on the forge once its checks have ended: ${state}`,
        `To stop that: bifrost cancel ${id}`,
      ]
    : ['pull_request', `It waits for a review: ${state}`, `To merge it: bifrost land ${id}`];
}

/** `ofJob` is the why of that job, and `parents` are what it is stacked on. */
export function whyChange(
  change: ChangeRow,
  ofJob: Why | undefined,
  parents: ChangeRow[],
  forgeError?: string | null,
): Why {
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
  const ofPull = whyPull(change, parents, forgeError);
  if (ofPull) return because(...ofPull);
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

// A job's diff: from its runner while the job is under way, and else as it was stored.
import { isFinal } from '../../protocol/job-status.ts';
import type { Seen } from '../../protocol/look.ts';
import { withClosingNote } from '../../protocol/patch.ts';
import { problem } from '../../protocol/problem.ts';
import { shortId } from '../../protocol/text.ts';
import { runnerNamed } from '../fleet/store.ts';
import type { RouteContext } from '../http/route.ts';
import type { JobRow } from './schema.ts';
import { patchOf } from './store.ts';

async function lookAt({ db, coordinator }: RouteContext, job: JobRow): Promise<Seen | undefined> {
  const { id: jobId, runnerName, folder, startedAt } = job;
  if (isFinal(job.status) || !runnerName || !folder || startedAt === null) return undefined;
  const runner = await runnerNamed(db, runnerName);
  if (!runner?.online) return { problem: `Its runner ${runnerName} is offline.` };
  if (!runner.profile.capabilities?.includes('look'))
    return { problem: `Its runner ${runnerName} is too old to show work in progress. Update Bifrost there.` };
  const seen = await coordinator.look(runnerName, { jobId, folder, startedAt, inWorktree: !!job.payload.worktree });
  return seen ?? { problem: `Its runner ${runnerName} did not answer in time. Try again.` };
}

function whyNoneIsStored({ payload, work, runnerName, status }: JobRow): string {
  if (!payload.worktree) {
    return isFinal(status) ? 'Only a job with a worktree has one once it has ended.' : 'It has not begun to work.';
  }
  if (work?.commit && isFinal(status)) return `It has expired, but the branch ${work.branch} is on ${runnerName}.`;
  return `Its work ${isFinal(status) ? 'was never committed' : 'has not been committed yet'}.`;
}

export async function diffOf(context: RouteContext, job: JobRow): Promise<string> {
  const seen = await lookAt(context, job);
  if (seen && 'patch' in seen) return seen.patch;
  const stored = await patchOf(context.db, job.seq);
  if (stored === undefined)
    throw problem('not_found', `Job ${shortId(job.id)} has no diff. ${seen?.problem ?? whyNoneIsStored(job)}`);
  // While a job waits for a slot or a limit, nobody works on its files.
  const mayBeBehind = seen && (job.status === 'running' || job.status === 'scheduled');
  return mayBeBehind ? withClosingNote(stored, `This is the diff as it was last stored. ${seen.problem}`) : stored;
}

import type { Job } from '../../../protocol/job.ts';
import { LIMITS } from '../../../protocol/limits.ts';
import { shortId } from '../../../protocol/text.ts';
import { fault, orFine, signedIn } from '../finding.ts';

/** The answers of `why` with which a job moves on by itself. It may also have ended since it was listed. */
const MOVING = [
  'starting',
  'running',
  'runner_busy',
  'folder_busy',
  'cooldown',
  'reserve',
  'budget',
  'rate_limited',
  'scheduled',
  'dependency',
  'done',
  'failed',
  'cancelled',
];

const MAX_QUESTIONS = 25;

const awaitsPerson = ({ status, autoRetry }: Job) => status === 'rate_limited' && !autoRetry;

/** Jobs that ask for the same things wait for the same reason, so the oldest speaks for them. */
function alike(jobs: Job[]): [Job, ...Job[]][] {
  const groups = new Map<string, [Job, ...Job[]]>();
  for (const job of jobs) {
    const { status, backend, model, runner, runnerName, labels, payload } = job;
    const { cwd, project, verify } = payload;
    const key = JSON.stringify([status, backend, model, runner, runnerName, labels, cwd, project, Boolean(verify)]);
    if (!groups.get(key)?.push(job)) groups.set(key, [job]);
  }
  return [...groups.values()];
}

export const checkJobs = signedIn(async ({ client }) => {
  const status: Job['status'][] = ['pending', 'running', 'rate_limited'];
  const { jobs, nextCursor } = await client.jobs.page({ status, order: 'asc', limit: LIMITS.pageMax });
  const groups = alike(jobs.filter((job) => job.status === 'pending' || job.stale || awaitsPerson(job)));
  const findings = await Promise.all(
    groups.slice(0, MAX_QUESTIONS).map(async ([job, ...others]) => {
      const { code, summary, fix } = await client.jobs.why(job.id);
      if (MOVING.includes(code) && !awaitsPerson(job)) return [];
      const id = shortId(job.id);
      const who = others.length ? `Job ${id} and ${others.length} like it are` : `Job ${id} is`;
      return fault(`${who} stuck. ${summary}`, fix ?? `See: bifrost why ${id}`);
    }),
  );
  const isAll = !nextCursor && groups.length <= MAX_QUESTIONS;
  return orFine(findings.flat(), isAll ? `None is stuck (${jobs.length} checked).` : 'The oldest are not stuck.');
});

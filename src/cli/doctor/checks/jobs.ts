import { runsCommands } from '../../../protocol/capabilities.ts';
import type { Job } from '../../../protocol/job.ts';
import { LIMITS } from '../../../protocol/limits.ts';
import { shortId } from '../../../protocol/text.ts';
import { fault, orFine, withPlane } from '../finding.ts';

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

function groupedBy<Item>(items: Item[], keyOf: (item: Item) => unknown[]): [Item, ...Item[]][] {
  const groups = new Map<string, [Item, ...Item[]]>();
  for (const item of items) {
    const key = JSON.stringify(keyOf(item));
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}

/** Jobs that ask for the same things wait for the same reason, so the oldest speaks for them. */
function wishesOf({ status, backend, model, runner, runnerName, labels, payload }: Job): unknown[] {
  return [
    status,
    backend,
    model,
    runner,
    runnerName,
    labels,
    payload.cwd,
    payload.project,
    payload.repo,
    runsCommands(payload),
  ];
}

export const checkJobs = withPlane(async ({ client }) => {
  const status: Job['status'][] = ['pending', 'running', 'rate_limited'];
  const { jobs, nextCursor } = await client.jobs.page({ status, order: 'asc', limit: LIMITS.pageMax });
  const groups = groupedBy(
    jobs.filter((job) => job.status === 'pending' || job.stale || awaitsPerson(job)),
    wishesOf,
  );
  const stuck = await Promise.all(
    groups.slice(0, MAX_QUESTIONS).map(async (alike) => {
      const why = await client.jobs.why(alike[0].id);
      return MOVING.includes(why.code) && !awaitsPerson(alike[0]) ? [] : alike.map((job) => ({ job, why }));
    }),
  );
  const findings = groupedBy(stuck.flat(), ({ why }) => [why.summary, why.fix]).map(([{ job, why }, ...others]) => {
    const id = shortId(job.id);
    const who = others.length ? `Job ${id} and ${others.length} like it are` : `Job ${id} is`;
    return fault(`${who} stuck. ${why.summary}`, why.fix ?? `See: bifrost why ${id}`);
  });
  const isAll = !nextCursor && groups.length <= MAX_QUESTIONS;
  return orFine(findings, isAll ? `None is stuck (${jobs.length} checked).` : 'The oldest are not stuck.');
});

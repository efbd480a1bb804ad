// What keeps a job from starting on a runner that suits it and has room. Dispatch and `why` both ask here.
import { permits } from '../../protocol/backends.ts';
import { capReached } from '../../protocol/budget.ts';
import { isInside } from '../../protocol/folders.ts';
import type { Usage } from '../../protocol/job.ts';
import type { Settings } from '../../protocol/plane-settings.ts';
import type { RunnerRow } from '../fleet/schema.ts';
import type { JobRow } from '../jobs/schema.ts';
import type { DailyUsageRow } from '../usage/schema.ts';
import type { Needs } from './needs.ts';

/** A started job that has a folder to itself until it ends, through any wait. */
export type FolderLock = Pick<JobRow, 'id' | 'boundTo' | 'lockedFolder'>;

/** The folder that the job would have to itself on this runner, or null if it needs none. */
export function folderToLock({ exclusive, project, cwd }: Needs, { spoolId, profile }: RunnerRow): string | null {
  if (!exclusive || spoolId === null || !permits(profile.permissions ?? 'edit', 'edit')) return null;
  const { roots = [] } = profile;
  if (cwd && !project) {
    const aliased = roots.find(({ alias }) => alias !== undefined && cwd.startsWith(alias) && isInside(cwd, alias));
    return aliased ? aliased.path + cwd.slice(aliased.alias?.length) : cwd;
  }
  const root = project ? roots.find(({ name }) => name === project) : roots[0];
  return root ? [root.path, cwd].filter(Boolean).join('/') : null;
}

/** The job that has this one's folder, or a folder around or inside it. A job bound to a runner has its turn already. */
export function lockInTheWay(needs: Needs, runner: RunnerRow, locks: Iterable<FolderLock>): FolderLock | undefined {
  const folder = needs.boundTo === undefined ? folderToLock(needs, runner) : null;
  if (folder === null) return undefined;
  for (const lock of locks) {
    const { boundTo, lockedFolder } = lock;
    if (boundTo !== runner.name || lockedFolder === null) continue;
    if (isInside(folder, lockedFolder) || isInside(lockedFolder, folder)) return lock;
  }
  return undefined;
}

/** A draining runner still finishes the jobs that it has started. */
export const isDrainingFor = (needs: Needs, runner: RunnerRow): boolean =>
  runner.draining && needs.boundTo === undefined;

/** Costs that no CLI reported count as nothing here, or one such job would lift the day's cap. */
export const spentIn = (rows: DailyUsageRow[]): Usage => ({
  inputTokens: rows.reduce((sum, row) => sum + row.inputTokens, 0),
  outputTokens: rows.reduce((sum, row) => sum + row.outputTokens, 0),
  cachedTokens: rows.reduce((sum, row) => sum + row.cachedTokens, 0),
  costUsd: rows.reduce((sum, row) => sum + (row.costUsd ?? 0), 0),
});

/** What counts against a job's cap. A lease of unknown cost makes the job's cost unknown, but must not lift the cap. */
export const spentBy = ({ usage, leases }: JobRow): Usage | null =>
  usage && { ...usage, costUsd: usage.costUsd ?? leases.reduce((sum, { costUsd = 0 }) => sum + costUsd, 0) };

/** The day's cap, in words, if it keeps this job waiting. Shell jobs spend nothing. */
export const dayCapInTheWay = (
  { choices }: Needs,
  { dayBudget }: Settings,
  today: Usage | undefined,
): string | undefined => (choices[0]?.backend === 'shell' ? undefined : capReached(dayBudget, today));

// What stands between a job and a runner. Dispatch, a script's claim, `why` and the warnings of `submit` all ask here.
import { type Backend, isBuiltIn, permits } from './backends.ts';
import { isInRoot, isInside } from './folders.ts';
import type { Choice, Needs } from './needs.ts';
import { allowedUrl } from './repo-url.ts';
import type { Hold, RunnerProfile } from './runner.ts';

/** A runner, as far as it matters here. */
export interface Candidate {
  name: string;
  online: boolean;
  draining: boolean;
  /** Null for a script that claims its jobs by PATCH. */
  spoolId: string | null;
  profile: RunnerProfile;
  holds: Hold[];
}

/** A started job that has a folder to itself until it ends, through any wait. */
export interface FolderLock {
  id: string;
  boundTo: string | null;
  lockedFolder: string | null;
}

/** What is left out stands in nobody's way. */
export interface Conditions<Runner = Candidate> {
  now: number;
  paused?: boolean;
  /** The day's cap, in words, if it has been reached. */
  dayCap?: string;
  locks?: ReadonlyMap<string, FolderLock>;
  roomOn?(runner: Runner): number;
}

/** No wait removes these: the runner is the wrong one. They are in the order that narrows a fleet down. */
export const MISMATCHES = ['name', 'backend', 'labels', 'capabilities', 'folder', 'shell'] as const;
export type Mismatch = (typeof MISMATCHES)[number];

/** Nobody can tell when these end. */
export const ABSENCES = ['offline', 'unavailable', 'draining'] as const;

/** The gravest first. */
export const OBSTACLES = [...MISMATCHES, 'paused', 'budget', ...ABSENCES, 'hold', 'lock', 'busy'] as const;

export type Obstacle =
  | { kind: Exclude<(typeof OBSTACLES)[number], 'budget' | 'hold' | 'lock'> }
  | { kind: 'budget'; cap: string }
  | { kind: 'hold'; hold: Hold }
  | { kind: 'lock'; lock: FolderLock };

export const isMismatch = (obstacle: Obstacle): obstacle is { kind: Mismatch } =>
  MISMATCHES.some((kind) => kind === obstacle.kind);

export const hasBackend = ({ profile }: Candidate, backend: Backend): boolean =>
  profile.backends?.includes(backend) ?? isBuiltIn(backend);

export const covers = (hold: Hold, { backend, model }: Choice): boolean =>
  hold.backend === backend && (hold.model === null || hold.model === model);

function hasFolder({ project, cwd, repo }: Needs, { profile: { roots, repos = [] } }: Candidate): boolean {
  if (repo) return allowedUrl(repos, repo) !== undefined;
  if (!roots) return true;
  return project ? roots.some((root) => root.name === project) : !cwd || roots.some((root) => isInRoot(cwd, root));
}

/** What one of these runners says is keeping it from one of these capabilities, and the fix. */
export function lackOf(wanted: string[], runners: readonly Pick<Candidate, 'name' | 'profile'>[]): string | undefined {
  return runners.flatMap(({ name, profile: { lacks } }) =>
    wanted.flatMap((capability) => (lacks?.[capability] ? `On ${name}: ${lacks[capability]}` : [])),
  )[0];
}

/** The folder that the job would have to itself on this runner, or null if it needs none. */
export function folderToLock(
  { exclusive, branch, project, cwd }: Needs,
  { spoolId, profile }: Candidate,
): string | null {
  // Only its runner knows the path of a branch's worktree.
  if (branch) return `the worktree of ${branch}`;
  if (!exclusive || spoolId === null || !permits(profile.permissions ?? 'edit', 'edit')) return null;
  const { roots = [] } = profile;
  if (cwd && !project) {
    const aliased = roots.find(({ alias }) => alias !== undefined && cwd.startsWith(alias) && isInside(cwd, alias));
    return aliased ? aliased.path + cwd.slice(aliased.alias?.length) : cwd;
  }
  const root = project ? roots.find(({ name }) => name === project) : roots[0];
  return root ? [root.path, cwd].filter(Boolean).join('/') : null;
}

/** The job that has this one's folder, or a folder around or inside it. A job bound to a runner has its lock already. */
function lockInTheWay(needs: Needs, runner: Candidate, locks: Iterable<FolderLock>): FolderLock | undefined {
  const folder = needs.boundTo === undefined ? folderToLock(needs, runner) : null;
  if (folder === null) return undefined;
  for (const lock of locks) {
    const { boundTo, lockedFolder } = lock;
    if (boundTo !== runner.name || lockedFolder === null) continue;
    if (isInside(folder, lockedFolder) || isInside(lockedFolder, folder)) return lock;
  }
  return undefined;
}

/** All that keeps a job from starting on this runner with this backend and model, the gravest first. */
export function obstaclesBetween<Runner extends Candidate>(
  needs: Needs,
  choice: Choice,
  runner: Runner,
  { now, paused, dayCap, locks, roomOn }: Conditions<Runner>,
): Obstacle[] {
  const { name, profile } = runner;
  // A script declares no capabilities, and may try anything but what only a real runner can be trusted with.
  const supports = (wanted: string) =>
    profile.capabilities?.includes(wanted) ?? (!needs.builtIn && wanted !== 'sandbox');
  // Shell jobs spend nothing.
  const cap = choice.backend !== 'shell' && dayCap;
  // Once a hold's time has come, one job is its trial, and the others wait for the result.
  const hold = runner.holds.find((it) => covers(it, choice) && (Date.parse(it.until) > now || it.trialJobId !== null));
  const lock = locks && lockInTheWay(needs, runner, locks.values());
  const found: (Obstacle | false | undefined | '')[] = [
    (needs.boundTo ?? needs.runner ?? name) !== name && { kind: 'name' },
    !needs.builtIn && !hasBackend(runner, choice.backend) && { kind: 'backend' },
    needs.labels.some((label) => !profile.labels?.includes(label)) && { kind: 'labels' },
    !needs.capabilities.every(supports) && { kind: 'capabilities' },
    !hasFolder(needs, runner) && { kind: 'folder' },
    needs.runsCommands && !hasBackend(runner, 'shell') && { kind: 'shell' },
    paused && { kind: 'paused' },
    cap && { kind: 'budget', cap },
    !runner.online && { kind: 'offline' },
    profile.unavailable && { kind: 'unavailable' },
    // A draining runner still finishes the jobs that it has started.
    runner.draining && needs.boundTo === undefined && { kind: 'draining' },
    hold && { kind: 'hold', hold },
    lock && { kind: 'lock', lock },
    roomOn && roomOn(runner) <= 0 && { kind: 'busy' },
  ];
  return found.filter((obstacle) => typeof obstacle === 'object');
}

/** One way to start a job, and what stands in it. */
export interface Option<Runner = Candidate> {
  runner: Runner;
  choice: Choice;
  obstacles: Obstacle[];
}

export const optionsFor = <Runner extends Candidate>(
  needs: Needs,
  runners: readonly Runner[],
  conditions: Conditions<Runner>,
): Option<Runner>[] =>
  needs.choices.flatMap((choice) =>
    runners.map((runner) => ({ runner, choice, obstacles: obstaclesBetween(needs, choice, runner, conditions) })),
  );

/** Each mismatch that all remaining options have, with the runners that had come that far. One runner must meet all needs. */
export function unmetNeeds<Runner>(options: Option<Runner>[]): { kind: Mismatch; nearest: Runner[] }[] {
  let left = options;
  return MISMATCHES.flatMap((kind) => {
    const meeting = left.filter(({ obstacles }) => !obstacles.some((obstacle) => obstacle.kind === kind));
    if (meeting.length === 0) return { kind, nearest: [...new Set(left.map(({ runner }) => runner))] };
    left = meeting;
    return [];
  });
}

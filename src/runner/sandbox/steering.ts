// The files in a job's folder that steer programs outside the sandbox, and so are not the job's to write.
import { lstatSync, readlinkSync, renameSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { glob } from 'glob';
import { isInside } from '../../protocol/folders.ts';
import { ofEveryAdapter } from '../agents/adapters.ts';
import { realPathOrSame } from '../files.ts';
import { workspaceOf } from './paths.ts';
import { isPlaceholder } from './placeholders.ts';
import type { SandboxPlan } from './plan.ts';
import type { Surroundings } from './repository.ts';

/** It has the hooks of runs. */
const HOOKS = '.a5c';
/** Other programs obey these as they open a folder. None opens a job's worktree, whose files are reviewed first. */
const FOR_OTHER_PROGRAMS = ['.git', 'opencode.json', '.envrc', '.vscode', '.idea', '.husky', '.gitmodules'];
/** To search all of a large folder would hold up each command. */
const DEPTH = 3;

const neverWritten = () => [
  HOOKS,
  '.opencode',
  '.mcp.json',
  ...ofEveryAdapter(({ settingsFolder }) => settingsFolder || []),
];

const below = (folder: string, names: string[]): Promise<string[]> =>
  glob(
    names.map((name) => `**/${name}`),
    {
      cwd: folder,
      absolute: true,
      maxDepth: DEPTH,
      ignore: { childrenIgnored: ({ name }) => name === 'node_modules' },
    },
  );

/** What may not even be created. */
export function reservedPlaces(folder: string, plan: SandboxPlan, around?: Surroundings): string[] {
  const workspace = workspaceOf(folder, around);
  return [
    ...[...new Set([folder, workspace])].flatMap((each) => neverWritten().map((name) => join(each, name))),
    // A repository made here would take the place of the real one, for the runner and for the owner.
    ...(around ? [join(folder, '.git')] : []),
    ...(isInside(plan.envFile, workspace) ? [plan.envFile] : []),
  ];
}

/** What is there already, in subfolders too. */
export const steeringFiles = (folder: string, around?: Surroundings): Promise<string[]> =>
  below(workspaceOf(folder, around), [...neverWritten(), ...(around?.isJobsWorktree ? [] : FOR_OTHER_PROGRAMS)]);

const targetOf = (path: string) =>
  lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined;

/**
 * No rule can forbid a name in each new subfolder, or keep a link from being replaced. The returned function puts such
 * things out of use, once the command has ended.
 */
export function watchSteering(workspace: string, known: string[], plan: SandboxPlan): () => Promise<void> {
  const links = known.map((path) => ({ path, target: targetOf(path) }));
  function setAside(path: string): void {
    if (!lstatSync(path, { throwIfNoEntry: false })) return;
    const aside = `${path}-refused-${Date.now()}`;
    renameSync(path, aside);
    plan.warn(`The job made ${path}, which would steer programs outside the sandbox. It is now called ${aside}.`);
  }
  // A link on the way would lead the runner to somebody else's.
  const isInPlace = (path: string) => realPathOrSame(dirname(path)) === dirname(path);
  return async () => {
    for (const { path, target } of links) {
      if (target === undefined || targetOf(path) === target || !isInPlace(path)) continue;
      setAside(path);
      symlinkSync(target, path);
    }
    for (const path of await below(workspace, [HOOKS]))
      if (!known.includes(path) && isInPlace(path) && !isPlaceholder(path)) setAside(path);
  };
}

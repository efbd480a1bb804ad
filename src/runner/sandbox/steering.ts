// The files in a job's folder that steer programs outside the sandbox, and so are not the job's to write.
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { glob } from 'glob';
import { isInside } from '../../protocol/folders.ts';
import { ofEveryAdapter } from '../agents/adapters.ts';
import { workspaceOf } from './paths.ts';
import type { SandboxPlan } from './plan.ts';
import type { Surroundings } from './repository.ts';

/** It has the hooks of runs. */
const HOOKS = '.a5c';
/** Other programs obey these as they open a folder. None opens a job's worktree, whose files are reviewed first. */
const FOR_OTHER_PROGRAMS = [
  '.git',
  '.mcp.json',
  'opencode.json',
  '.envrc',
  '.vscode',
  '.idea',
  '.husky',
  '.gitmodules',
];
/** To search all of a large folder would hold up each command. */
const DEPTH = 3;

const settingsFolders = () => [HOOKS, '.opencode', ...ofEveryAdapter(({ settingsFolder }) => settingsFolder || [])];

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
  const names = [...settingsFolders(), ...(around?.isJobsWorktree ? [] : ['.mcp.json'])];
  return [
    ...[...new Set([folder, workspace])].flatMap((each) => names.map((name) => join(each, name))),
    // A repository made here would take the place of the real one, for the runner and for the owner.
    ...(around ? [join(folder, '.git')] : []),
    ...(isInside(plan.envFile, workspace) ? [plan.envFile] : []),
  ];
}

/** What is there already, in subfolders too. */
export const steeringFiles = (folder: string, around?: Surroundings): Promise<string[]> =>
  below(workspaceOf(folder, around), [...settingsFolders(), ...(around?.isJobsWorktree ? [] : FOR_OTHER_PROGRAMS)]);

/** No rule can forbid a name in each new subfolder, so hooks that have appeared there are put out of use. */
export async function disarmNewHooks(workspace: string, known: string[], plan: SandboxPlan): Promise<void> {
  for (const path of (await below(workspace, [HOOKS])).filter((each) => !known.includes(each))) {
    const aside = `${path}-refused-${Date.now()}`;
    renameSync(path, aside);
    plan.warn(`The job made ${path}, whose hooks would run outside the sandbox. It is now called ${aside}.`);
  }
}

import { accessSync, constants, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Assignment } from '../../protocol/exchange.ts';
import { quoted } from '../../protocol/fields.ts';
import { isInside } from '../../protocol/folders.ts';
import type { Root } from '../../protocol/runner.ts';
import { shellWord } from '../../protocol/text.ts';
import { errorCode } from '../errors.ts';
import { realPathOrSame } from '../files.ts';
import { Refusal } from '../refusal.ts';
import { isFolder, isPrivate, scratchRoot } from './roots.ts';

/** Where a job has worked before, and else the folder that it asks for. */
type Wish = Pick<Assignment, 'folder'> & { payload: Pick<Assignment['payload'], 'cwd' | 'project'> };

function wantedFolder({ folder, payload: { project, cwd } }: Wish, roots: Root[]): string {
  if (folder) return folder;
  if (cwd && !project) return resolve(cwd);
  const root = project ? roots.find(({ name }) => name === project) : roots[0];
  if (root) return join(root.path, cwd ?? '');
  const command = `bifrost root add ${shellWord(`${project}=PATH`)}`;
  throw new Refusal('setup', `This runner has no root named ${quoted(project)}. On its machine, run: ${command}`);
}

/** Where a job that has yet to start will work, unless that is a new worktree or cannot be told. */
export function plannedFolder(assignment: Assignment, roots: Root[]): string | undefined {
  if (assignment.payload.worktree && !assignment.folder) return undefined;
  try {
    return realPathOrSame(wantedFolder(assignment, roots));
  } catch {
    return undefined;
  }
}

/** The real path that a job works in. Throws a `Refusal` unless it is a usable folder inside a root. */
export function resolveFolder(wish: Wish, roots: Root[], home: string, writes: boolean): string {
  const wanted = wantedFolder(wish, roots);
  // The scratch folder is ours, so it comes back if somebody has cleared it away.
  if (!isFolder(wanted) && wanted === join(realPathOrSame(home), scratchRoot('')))
    mkdirSync(wanted, { recursive: true });
  const folder = realPathOrSame(wanted);
  const exists = isFolder(folder);
  const isInRoot = ({ path, alias }: Root) => isInside(folder, path) || (!exists && alias && isInside(folder, alias));
  if (!roots.some(isInRoot)) {
    const place = folder === wanted ? folder : `${wanted} leads to ${folder}, which`;
    const fix = `To allow it, run on the runner's machine: bifrost root add ${shellWord(folder)}`;
    throw new Refusal('permission', `${place} is outside this runner's roots. ${fix}`);
  }
  if (isPrivate(folder, home)) {
    throw new Refusal('permission', `${folder} holds Bifrost's own files, so no job may work there. Give another cwd.`);
  }
  if (!exists) throw new Refusal('setup', `There is no folder at ${wanted}. Create it, or correct the job's cwd.`);
  try {
    accessSync(folder, constants.R_OK | constants.X_OK | (writes ? constants.W_OK : 0));
  } catch (error) {
    const fix = "Give the runner's user access to it, or choose another cwd.";
    throw new Refusal('setup', `${folder} is not ${writes ? 'writable' : 'readable'} (${errorCode(error)}). ${fix}`);
  }
  return folder;
}

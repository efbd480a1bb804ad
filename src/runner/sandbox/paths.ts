// What a confined command may read and write.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { isInside } from '../../protocol/folders.ts';
import { findBackends } from '../agents/find.ts';
import type { Environment } from '../agents/turn.ts';
import { realPathOrSame } from '../files.ts';
import { scratchRoot } from '../workspace/roots.ts';
import type { SandboxPlan } from './plan.ts';
import type { Surroundings } from './repository.ts';
import { isLinux, libraryFolder, searchFolders } from './support.ts';
import { installationOf } from './toolchains.ts';

/** The library would let every sandbox write here, where Claude Code keeps files outside too. */
const SHARED_BY_LIBRARY = ['/tmp/claude', '/private/tmp/claude'];

export const TMP = '/tmp';

/** The deepest entry around a path decides, and `readOnly` outranks `writable`. */
export interface PathRules {
  hidden: string[];
  readable: string[];
  writable: string[];
  readOnly: string[];
}

export const isInAny = (path: string, folders: readonly string[]): boolean =>
  folders.some((folder) => isInside(path, folder));

const real = (paths: string[]): string[] => [...new Set(paths.map(realPathOrSame))];

/** A worktree is all the job's own, wherever in it the job works. */
export const workspaceOf = (folder: string, around?: Surroundings): string =>
  around?.isJobsWorktree ? around.top : folder;

/** What runs outside, should it lie in a job's folder: Bifrost itself, the CLIs, and whatever is on the PATH. */
function programsOutside(plan: SandboxPlan, environment: Environment): string[] {
  const programs = [process.execPath, libraryFolder(), ...Object.values(findBackends(environment).found)];
  return [
    dirname(fileURLToPath(import.meta.url)),
    ...programs.flatMap(installationOf),
    ...searchFolders(environment),
    ...plan.processFiles(),
  ];
}

/**
 * On Linux the library puts an empty, writable folder in the place of a hidden one, which gives a command a /tmp of its own.
 * A job that itself lies in the machine's needs what is around it there.
 */
const hasOwnTmp = (folder: string, { bifrostHome, project, readable, writable }: SandboxPlan): boolean =>
  isLinux &&
  ![folder, project, bifrostHome].some((path) => isInside(path, TMP)) &&
  !isInAny(TMP, [folder, ...readable, ...writable]);

interface Wanted {
  folder: string;
  writesFolder: boolean;
  around?: Surroundings;
  /** What steers programs outside. */
  steering: string[];
  /** Programs and settings. None of these opens a whole home. */
  tools: string[];
  /** The sandbox's own, among Bifrost's files. */
  own: { readable: string[]; writable: string[] };
}

export function pathRules(wanted: Wanted, plan: SandboxPlan, environment: Environment): PathRules {
  const { folder, writesFolder, around, steering, tools, own } = wanted;
  const { bifrostHome, envFile, homes } = plan;
  const workspace = workspaceOf(folder, around);
  const secrets = [bifrostHome, envFile, ...(around?.hidden ?? [])];
  const isNoSecret = (path: string) => !isInAny(path, secrets) || isInside(path, scratchRoot(bifrostHome));
  const isNoHome = (path: string) => ![bifrostHome, ...homes].some((home) => isInside(home, path));
  const granted = (paths: string[]) => paths.filter((path) => isNoSecret(realPathOrSame(path)));
  const writable = real([...(writesFolder ? [workspace] : []), ...own.writable, ...granted(plan.writable)]);
  const guarded = [...steering, ...programsOutside(plan, environment)];
  const isOwnersChoice = (path: string) => plan.writable.some((each) => realPathOrSame(each) === path);
  const readOnly = [
    ...real(guarded).filter((path) => !isOwnersChoice(path) && !isInside(workspace, path)),
    ...real(around?.readOnly ?? []),
    ...(writesFolder || !isInAny(workspace, writable) ? [] : [workspace]),
  ];
  const opened = [...granted(tools).filter((path) => isNoHome(realPathOrSame(path))), ...granted(plan.readable)];
  return {
    hidden: real([...homes, ...secrets, ...(hasOwnTmp(folder, plan) ? [TMP] : [])]).filter((path) => existsSync(path)),
    readable: [
      ...new Set([
        workspace,
        ...own.readable,
        ...(around?.readable.filter(isNoHome) ?? []),
        ...opened,
        ...real(opened),
      ]),
    ],
    writable,
    readOnly: readOnly.filter((path) => isInAny(path, writable) && existsSync(path)),
  };
}

export function isHidden(path: string, { hidden, readable, writable }: PathRules): boolean {
  const deepest = (folders: string[]) =>
    Math.max(0, ...folders.map((folder) => (isInside(path, folder) ? folder.length : 0)));
  return deepest(hidden) > deepest([...readable, ...writable]);
}

export const isWritable = (path: string, rules: PathRules): boolean =>
  isInAny(path, rules.writable) && !isInAny(path, rules.readOnly) && !isHidden(path, rules);

/** The rules in the library's terms. */
export function filesystemConfig(rules: PathRules): SandboxRuntimeConfig['filesystem'] {
  const { hidden, writable, readOnly } = rules;
  const mistaken = [...hidden, ...writable, ...readOnly].find((path) => /[*?[\]]/.test(path));
  if (mistaken) throw new Error(`it would take ${mistaken} for a pattern. Rename that, without * ? [ and ]`);
  const readable = rules.readable.filter((path) => isInAny(path, hidden) && !/[*?[\]]/.test(path));
  // On Linux a readable folder is mounted over the writable ones in it. One that is denied is mounted again after that.
  const covered = isLinux
    ? writable.filter((path) => readable.some((each) => each !== path && isInside(path, each)))
    : [];
  return {
    denyRead: [...hidden, ...covered],
    allowRead: [...readable, ...writable],
    allowWrite: writable,
    denyWrite: [...readOnly, ...SHARED_BY_LIBRARY.filter((path) => !writable.some((each) => isInside(each, path)))],
  };
}

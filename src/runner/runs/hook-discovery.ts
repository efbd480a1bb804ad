// Which hooks a run has, and why one would not fire. Nothing is run here.
import { accessSync, closeSync, constants, existsSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import which from 'which';
import { nearMiss, quoted } from '../../protocol/fields.ts';
import { HOOK_LIMITS, HOOK_NAMES, type HookName } from '../../protocol/runs/hooks.ts';
import { shellWord } from '../../protocol/text.ts';
import { errorCode, errorMessage } from '../errors.ts';
import { isFolder } from '../workspace/roots.ts';

export interface HookPlaces {
  /** The run's folder. */
  folder: string;
  userHome: string;
  /** BIFROST_HOME. */
  home: string;
  /** The PATH that hooks get. */
  path: string;
}

export interface FoundHook {
  /** For a misplaced one, the name that it was found under. */
  hook: string;
  path: string;
  /** Why it does not fire, and the fix. */
  problem?: string;
}

/** In the order in which their hooks run. */
export const hookFolders = ({ folder, userHome, home }: HookPlaces): string[] => [
  ...new Set([join(folder, '.a5c', 'hooks'), join(userHome, '.config', 'babysitter', 'hooks'), join(home, 'hooks')]),
];

const NO_HOOK = /^\.|(\.md|\.sample|\.example|\.disabled|~)$/i;

const isHookName = (name: string): name is HookName => (HOOK_NAMES as readonly string[]).includes(name);

/** Gives `describe` of each entry of a folder, which need not exist. */
function eachIn(folder: string, describe: (name: string, path: string) => FoundHook[]): FoundHook[] {
  try {
    const names = readdirSync(folder).filter((name) => !NO_HOOK.test(name));
    return names.sort().flatMap((name) => describe(name, join(folder, name)));
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(errorCode(error) ?? '')) return [];
    const problem = `The folder cannot be read (${errorMessage(error)}). Let the runner's user read it.`;
    return [{ hook: basename(folder), path: folder, problem }];
  }
}

function startOfFile(path: string): string {
  const file = openSync(path, 'r');
  try {
    const bytes = Buffer.alloc(512);
    return bytes.toString('utf8', 0, readSync(file, bytes));
  } finally {
    closeSync(file);
  }
}

function firstLineProblem(start: string, searchPath: string): string | undefined {
  if (start.startsWith('\uFEFF'))
    return 'It starts with a byte order mark, which hides its #! line. Save it without one.';
  if (!start.startsWith('#!')) {
    const isCompiled = start.includes('\0');
    return isCompiled ? undefined : 'Its first line names no interpreter. Start it with one, such as: #!/bin/sh';
  }
  const [line = ''] = start.split('\n');
  if (line.endsWith('\r')) return 'It has Windows line ends (CRLF), which break its #! line. Save it with LF.';
  const [interpreter = '', ...words] = line.slice(2).trim().split(/\s+/);
  if (!existsSync(interpreter))
    return `Its #! line names ${quoted(interpreter)}, which does not exist. Correct the line.`;
  const program = basename(interpreter) === 'env' && words.find((word) => !/^-|=/.test(word));
  if (!program || which.sync(program, { path: searchPath, nothrow: true })) return undefined;
  return `Its #! line asks for ${quoted(program)}, which is not on the runner's PATH. Install it, or correct the line.`;
}

function fileProblem(path: string, searchPath: string): string | undefined {
  try {
    if (!statSync(path).isFile())
      return "It is no file. Put each hook directly in the folder that has the hook's name.";
    accessSync(path, constants.X_OK);
    return firstLineProblem(startOfFile(path), searchPath);
  } catch (error) {
    if (errorCode(error) === 'EACCES') return `It is not executable. Run: chmod +rx ${shellWord(path)}`;
    return `It cannot be read (${errorMessage(error)}). If it is a link, correct its target.`;
  }
}

/** The files of one hook, in the order in which they run. */
export function hooksNamed(hook: HookName, places: HookPlaces): FoundHook[] {
  const found = hookFolders(places).flatMap((folder) =>
    eachIn(join(folder, hook), (_, path) => [{ hook, path, problem: fileProblem(path, places.path) }]),
  );
  const firstLeftOut = found[HOOK_LIMITS.files];
  if (!firstLeftOut) return found;
  const problem = `A hook has at most ${HOOK_LIMITS.files} files, so this one and all after it are left out. Merge some.`;
  return [...found.slice(0, HOOK_LIMITS.files), { ...firstLeftOut, problem }];
}

/** What looks meant as a hook, but is in a folder of the wrong name or place. */
export function misplacedHooks(places: HookPlaces): FoundHook[] {
  const searched = hookFolders(places);
  const misnamed = searched.flatMap((folder) =>
    eachIn(folder, (hook, path) => {
      const guess = nearMiss(hook.replace(/\.\w+$/, ''), HOOK_NAMES);
      if (!isFolder(path)) {
        const problem = `It lies directly in ${folder}. Move it into a folder there that has the hook's name.${guess}`;
        return guess ? [{ hook, path, problem }] : [];
      }
      const problem = `No hook is called ${quoted(hook)}.${guess} Rename the folder to one of: ${HOOK_NAMES.join(', ')}.`;
      return isHookName(hook) ? [] : [{ hook, path, problem }];
    }),
  );
  const astray = ['.a5c', '.a5c/hook', 'a5c/hooks', '.bifrost/hooks', '.babysitter/hooks']
    .map((folder) => join(places.folder, folder))
    .filter((folder) => !searched.includes(folder))
    .flatMap((folder) =>
      eachIn(folder, (hook, path) =>
        isHookName(hook)
          ? [{ hook, path, problem: `Hooks are not looked for here. Move it into ${searched[0]}.` }]
          : [],
      ),
    );
  return [...misnamed, ...astray].slice(0, HOOK_LIMITS.files);
}

/** Every hook that a run in the folder would find, and every one that it would miss. */
export const discoverHooks = (places: HookPlaces): FoundHook[] => [
  ...HOOK_NAMES.flatMap((hook) => hooksNamed(hook, places)),
  ...misplacedHooks(places),
];

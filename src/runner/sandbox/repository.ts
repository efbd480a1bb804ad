// The git repository around a job's folder, as a sandbox needs it: all of git's own files are read, and none is written.
import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { globSync } from 'glob';
import { isInside } from '../../protocol/folders.ts';
import type { Environment } from '../agents/turn.ts';
import { readOptionalText, realPathOrSame } from '../files.ts';
import { Git } from '../workspace/git/git.ts';
import { readable } from '../workspace/git/paths.ts';
import type { ConfigEntry } from '../workspace/git/variables.ts';
import { isFolder, worktreesFolder } from '../workspace/roots.ts';
import { readRecord } from '../workspace/worktree/records.ts';
import { GITLINK } from '../workspace/worktree/submodules.ts';
import type { SandboxPlan } from './plan.ts';

/** The login in a URL, or a value that is one. The library puts a placeholder in the place of the group. */
export const GIT_LOGIN = String.raw`((?<=[hH][tT][tT][pP][sS]?://)[^/\s"]+(?=@)|(?<=(?:[eE]xtra[hH]eader|[pP]ass(?:word)?|[tT]oken|helper)[ \t]{0,9}=[ \t]{0,9})[^\s"\\][^\n"\\]*|(?<=(?:[eE]xtra[hH]eader|[pP]ass(?:word)?|[tT]oken|helper)[ \t]{0,9}=[ \t]{0,9}")(?:[^\n"\\]|\\.)+)`;

const NAMES_A_PROGRAM = /^(filter\..*\.(clean|smudge|process)|merge\..*\.driver|diff\..*\.(textconv|command))$/s;
const NAMES_A_PATH = /^(core\.(hookspath|fsmonitor)|include\.path|includeif\..*\.path)$/s;
/** What `git status`, `diff` and `log` need of the owner's own settings. */
const HANDED_IN = /^(user\.(name|email)|core\.(autocrlf|eol)|init\.defaultbranch|safe\.directory|filter\.lfs\.\w+)$/;

export interface Surroundings {
  /** The top of the checkout or worktree. */
  top: string;
  isJobsWorktree: boolean;
  readable: string[];
  gitFolders: string[];
  /** What git runs or obeys, outside too. */
  readOnly: string[];
  /** Files of settings that have a login in them. */
  withLogins: string[];
  /** Files that are nothing but logins. */
  hidden: string[];
  /** In place of the owner's `.gitconfig`. */
  settings: string;
}

interface Place {
  top: string;
  gitDir: string;
  commonDir: string;
  isJobsWorktree: boolean;
}

const pathIn = (file: string, prefix = ''): string | undefined => {
  const text = readOptionalText(file)?.trim();
  return text?.startsWith(prefix) ? realPathOrSame(resolve(dirname(file), text.slice(prefix.length))) : undefined;
};

const gitDirOf = (top: string): string => pathIn(join(top, '.git'), 'gitdir: ') ?? realPathOrSame(join(top, '.git'));

/** Git is not asked, since a job may have left a `.git` that leads to a repository which it is not to read. */
function placeOf(folder: string, plan: SandboxPlan): Place | undefined {
  const worktrees = worktreesFolder(plan.bifrostHome);
  const record =
    isInside(folder, worktrees) && readRecord(join(worktrees, ...relative(worktrees, folder).split('/', 2)));
  if (record) return { ...record, top: record.path, isJobsWorktree: true };
  const holdsAHome = (path: string) => [plan.bifrostHome, ...plan.homes].some((home) => isInside(home, path));
  for (let top = folder; top === folder || !holdsAHome(top); top = dirname(top)) {
    const gitDir = gitDirOf(top);
    if (!existsSync(join(gitDir, 'HEAD'))) {
      if (top === dirname(top)) break;
      continue;
    }
    const commonDir = pathIn(join(gitDir, 'commondir')) ?? gitDir;
    const isLinked = dirname(dirname(gitDir)) === commonDir && pathIn(join(gitDir, 'gitdir')) === join(top, '.git');
    const isOwn = isLinked || top !== folder || isInside(commonDir, top) || isInside(commonDir, plan.project);
    return isOwn ? { top, gitDir, commonDir, isJobsWorktree: false } : undefined;
  }
  return undefined;
}

/** Git goes into each submodule, under its config. One that is not filled must not be filled by the job. */
async function submoduleGitPaths(git: Git): Promise<string[]> {
  const gitlinks = (await git.entries().catch(() => [])).filter(({ mode }) => mode === GITLINK);
  const paths: string[] = [];
  for (const folder of gitlinks.map(({ path }) => join(git.folder, readable(path)))) {
    const own = join(folder, '.git');
    if (!existsSync(own) || realPathOrSame(folder) !== folder) paths.push(folder);
    else paths.push(own, ...(await submoduleGitPaths(new Git(folder, git.host, own))));
  }
  return paths;
}

/** Hooks, included settings, and the scripts of filters, where those lie among the project's files. */
function namedBy(config: ConfigEntry[], { top, commonDir }: Place): string[] {
  return config.flatMap(({ key, value }) => {
    if (NAMES_A_PATH.test(key)) return [resolve(key.startsWith('include') ? commonDir : top, value)];
    const words = NAMES_A_PROGRAM.test(key) ? value.split(/[\s"';|&<>()=]+/) : [];
    const files = words.map((word) => resolve(top, word)).filter((path) => existsSync(path) && !isFolder(path));
    // A script may load those beside it.
    return files.map((file) => (dirname(file) === top ? file : dirname(file)));
  });
}

function settingsFrom(config: ConfigEntry[]): string {
  const lines = config.flatMap(({ key, value, isRepositorys }) => {
    const [, section, name] = /^(.*)\.(\w+)$/.exec(key) ?? [];
    const isHandedIn = !isRepositorys && HANDED_IN.test(key);
    return isHandedIn ? `[${section?.replace(/\.(.*)/, ' "$1"')}]\n${name} = ${JSON.stringify(value)}\n` : [];
  });
  return lines.join('');
}

export async function surroundingsOf(
  folder: string,
  plan: SandboxPlan,
  environment: Environment,
): Promise<Surroundings | undefined> {
  const place = placeOf(folder, plan);
  if (!place) return undefined;
  const { top, gitDir, commonDir, isJobsWorktree } = place;
  const git = new Git(top, { environment }, gitDir);
  const [config, submodules] = await Promise.all([git.config().catch(() => []), submoduleGitPaths(git)]);
  const named = namedBy(config, place).filter((path) => isInside(path, top) && path !== top);
  const configs = [
    '/etc/gitconfig',
    ...named,
    ...submodules.map((path) => join(path, 'config')),
    ...globSync(['config', 'config.worktree', 'worktrees/*/config.worktree', 'modules/**/config'], {
      cwd: commonDir,
      absolute: true,
      ignore: 'modules/**/{objects,refs,logs}/**',
    }),
  ];
  const stores = config.flatMap(({ key, value }) =>
    key.endsWith('.helper') ? (/\bstore\b.*--file[= ]["']?([^"'\s]+)/.exec(value)?.[1] ?? []) : [],
  );
  const checkout = basename(commonDir) === '.git' ? dirname(commonDir) : commonDir;
  return {
    top,
    isJobsWorktree,
    readable: [top, commonDir, checkout],
    gitFolders: [join(top, '.git'), commonDir],
    readOnly: [join(top, '.git'), commonDir, ...submodules, ...named.filter((path) => existsSync(path))],
    withLogins: configs.filter((file) => new RegExp(GIT_LOGIN).test(readOptionalText(file) ?? '')),
    hidden: stores.flatMap((file) => [resolve(top, file), resolve(checkout, file)]),
    settings: settingsFrom(config),
  };
}

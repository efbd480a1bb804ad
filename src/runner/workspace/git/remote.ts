import { existsSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { withoutLogin } from '../../../protocol/repo-url.ts';
import { shellWord } from '../../../protocol/text.ts';
import { Secrets } from '../../agents/secrets.ts';
import { errorMessage } from '../../errors.ts';
import type { Git } from './git.ts';
import type { Repository } from './repository.ts';
import { ignoredKeys } from './variables.ts';

const NETWORK_MS = 300_000;
/** A remote that takes longer to name its branches is down, or a program is asking for a password. */
export const ANSWER_MS = 20_000;

/** Git has no terminal to ask on. These keep ssh and Git Credential Manager from opening a window instead. */
const NO_PROMPTS = { SSH_ASKPASS: undefined, SSH_ASKPASS_REQUIRE: 'never', GCM_INTERACTIVE: 'never' };

/** A clone's HEAD names the remote's default branch, which git would otherwise take for one that is checked out. */
export const FETCH = ['fetch', '--quiet', '--update-head-ok', '--no-write-fetch-head', '--no-recurse-submodules'];

const RECEIVER_HOOKS = [
  'pre-receive',
  'update',
  'proc-receive',
  'reference-transaction',
  'post-receive',
  'post-update',
];

/** A remote that is a folder is served by a process of ours, and an agent may have written that folder too. */
const SAFE_RECEIVER = [
  `git -c core.hooksPath=${devNull} -c core.alternateRefsCommand=true`,
  '-c receive.denyCurrentBranch=refuse -c receive.autoGc=false',
  // For hooks that are set in config, and not as files.
  ...RECEIVER_HOOKS.map((event) => `-c hook.${event}.enabled=false`),
  'receive-pack',
].join(' ');

export const isFolderUrl = (url: string): boolean => url.startsWith('file:') || !/^[^/]{2,}:/.test(url);

/** `origin` first, then the others. */
const remotesOf = async (git: Git): Promise<string[]> =>
  (await git.lines(['remote'])).sort((a, b) => Number(b === 'origin') - Number(a === 'origin'));

/** A remote's branch as it was last fetched. */
export async function fetchedCommit(git: Git, branch: string): Promise<string | undefined> {
  for (const remote of await remotesOf(git)) {
    const commit = await git.commitOf(`refs/remotes/${remote}/${branch}`);
    if (commit) return commit;
  }
  return undefined;
}

async function remoteOf(git: Git): Promise<string> {
  const [name] = await remotesOf(git);
  if (!name) throw new Error('the repository has no remote. Add one with: git remote add origin URL');
  return name;
}

/** As its owner wrote it. Undefined where the repository has no remote. */
export async function remoteUrl(git: Git): Promise<string | undefined> {
  const urls = (await git.config()).filter(({ key }) => /^remote\..*\.url$/s.test(key));
  const url = urls.find(({ key }) => key === 'remote.origin.url') ?? urls[0];
  return url && withoutLogin(url.value);
}

export async function reach(
  git: Git,
  args: string[],
  signal: AbortSignal,
  { timeoutMs = NETWORK_MS, input }: { timeoutMs?: number; input?: string } = {},
): Promise<string> {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), timeoutMs);
  try {
    return await git.run(args, { signal: AbortSignal.any([signal, late.signal]), input, variables: NO_PROMPTS });
  } finally {
    clearTimeout(timer);
  }
}

/** Gives the remote's commit of the branch. */
export async function fetchBranch({ git }: Repository, branch: string, signal: AbortSignal): Promise<string> {
  const remote = await remoteOf(git);
  const tracking = `refs/remotes/${remote}/${branch}`;
  await reach(git, [...FETCH, '--no-tags', '--', remote, `+refs/heads/${branch}:${tracking}`], signal);
  return git.run(['rev-parse', '--verify', tracking]);
}

/** The same, but undefined where the remote has no such branch. */
export const fetchIfThere = (repository: Repository, branch: string, signal: AbortSignal) =>
  fetchBranch(repository, branch, signal).catch((error) => {
    if (!errorMessage(error).includes("couldn't find remote ref")) throw error;
    return undefined;
  });

/**
 * The tips of the remote's branches, by its own word: an agent can write remote-tracking refs. Those of the `needed` and
 * the tracked branches are here afterwards, and the others may not be. No ref moves.
 */
export async function remoteTips(git: Git, needed: (string | undefined)[], signal: AbortSignal): Promise<string[]> {
  const remote = await remoteOf(git);
  const listed = await reach(git, ['ls-remote', '--heads', '--', remote], signal, { timeoutMs: ANSWER_MS });
  const heads = [...listed.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].map(([, tip = '', branch]) => ({ tip, branch }));
  const tracked = await git.lines(['for-each-ref', '--format=%(refname:lstrip=3)', `refs/remotes/${remote}`]);
  const wanted = new Set([...needed, ...tracked]);
  const input = heads.flatMap(({ tip, branch }) => (wanted.has(branch) ? `${tip}\n` : [])).join('');
  if (input) await reach(git, [...FETCH, '--no-tags', '--stdin', '--', remote], signal, { input });
  return heads.map(({ tip }) => tip);
}

/** Git LFS sends its objects from a hook, and the runner's git runs none. */
async function pushLargeFiles({ git, commonDir }: Repository, remote: string, ref: string, signal: AbortSignal) {
  const isStoredElsewhere = (await git.config()).some(({ key }) => key === 'lfs.storage');
  if (!isStoredElsewhere && !existsSync(join(commonDir, 'lfs', 'objects'))) return;
  await reach(git, ['lfs', 'push', '--', remote, ref], signal);
}

/** Never forces. */
export async function push(repository: Repository, source: string, branch: string, signal: AbortSignal) {
  const { git } = repository;
  const remote = await remoteOf(git);
  const urls = await git.lines(['remote', 'get-url', '--push', '--all', '--', remote]);
  const receiver = urls.some(isFolderUrl) ? [`--receive-pack=${SAFE_RECEIVER}`] : [];
  const options = ['--quiet', '--no-follow-tags', '--no-recurse-submodules', ...receiver];
  await pushLargeFiles(repository, remote, source, signal);
  await reach(git, ['push', ...options, '--', remote, `${source}:refs/heads/${branch}`], signal);
}

/** Whether a push was refused because the remote's branch has commits that this one lacks. */
export const isBehind = (error: unknown): boolean =>
  /\[rejected\].*\((fetch first|non-fast-forward)\)/.test(errorMessage(error));

/** Gives a warning if the branch did not arrive. */
export async function pushBranch(repository: Repository, branch: string, signal: AbortSignal) {
  const { git, top } = repository;
  try {
    await push(repository, `refs/heads/${branch}`, branch, signal);
    return undefined;
  } catch (error) {
    const [remote = 'origin'] = await remotesOf(git);
    const unpushed = `The branch ${branch} is committed, but could not be pushed.`;
    const names = `${shellWord(remote)} ${shellWord(branch)}`;
    if (isBehind(error)) {
      return `${unpushed} On ${remote} it has commits that it lacks here. In ${top} on the runner's machine, check it out and run: git pull --no-rebase ${names} && git push ${names}`;
    }
    const keys = ignoredKeys(await git.config()).filter((key) => /^(remote|core|credential)\./.test(key));
    const hint = keys.length > 0 ? ` The runner takes ${keys.join(', ')} only from your global git config.` : '';
    const command = `git -C ${shellWord(top)} push ${names}`;
    const cause = new Secrets(git.host.environment).mask(errorMessage(error));
    return `${unpushed}${hint} On the runner's machine, run: ${command}\nThe cause: ${cause}`;
  }
}

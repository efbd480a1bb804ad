// The runner's own copy of a repository that jobs name by its URL. It has no files and no branches but the jobs':
// what they begin from and land on is the remote's, as last fetched.
import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { allowCloning } from '../../protocol/fleet-warnings.ts';
import { allowedUrl, repoKey } from '../../protocol/repo-url.ts';
import { realPathOrSame } from '../files.ts';
import type { Owner } from '../owner/owner.ts';
import { Refusal } from '../refusal.ts';
import { Git, type GitHost } from './git/git.ts';
import { ANSWER_MS, FETCH, reach } from './git/remote.ts';
import { patiently } from './git/remote-faults.ts';
import { requireGit } from './git/repository.ts';
import { clonesFolder } from './roots.ts';
import { folderName, hold, letGo } from './worktree/records.ts';

const FETCH_MS = 60 * 60_000;

export function cloneOf(repo: string, { settings, home }: Owner): { url: string; folder: string } {
  const url = allowedUrl(settings.repos, repo);
  if (!url) throw new Refusal('permission', `This runner may not clone ${repo}. ${allowCloning(repo)}`);
  const key = repoKey(url);
  return { url, folder: join(clonesFolder(realPathOrSame(home)), folderName(basename(key), key)) };
}

async function fetchAll(git: Git, signal: AbortSignal): Promise<string | undefined> {
  const head = await reach(git, ['ls-remote', '--symref', 'origin', 'HEAD'], signal, { timeoutMs: ANSWER_MS });
  await reach(git, [...FETCH, '--prune', 'origin'], signal, { timeoutMs: FETCH_MS });
  return /^ref: refs\/heads\/(\S+)/.exec(head)?.[1];
}

/** Makes the clone or brings it up to date. Each step can be repeated, so one that was cut short needs no repair. */
export async function updateClone(repo: string, owner: Owner, host: GitHost, signal: AbortSignal): Promise<void> {
  const { url, folder } = cloneOf(repo, owner);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const git = new Git(folder, host, join(folder, '.git'));
  await requireGit(git);
  await hold(folder, folder, signal);
  try {
    await new Git(folder, host).run(['init', '--quiet']);
    await git.run(['config', '--replace-all', 'remote.origin.url', url]);
    await git.run(['config', '--replace-all', 'remote.origin.fetch', '+refs/heads/*:refs/remotes/origin/*']);
    const branch = await patiently(git, signal, () => fetchAll(git, signal));
    if (!branch) throw new Refusal('setup', `${url} has no commits on a default branch. Push a first commit there.`);
    await git.run(['symbolic-ref', 'HEAD', `refs/remotes/origin/${branch}`]);
    // Nobody else ever runs git here, and each fetch adds a pack.
    await git.ask(['-c', 'gc.auto=6700', '-c', 'gc.autoDetach=false', 'gc', '--auto', '--quiet'], { signal });
  } finally {
    letGo(folder);
  }
}

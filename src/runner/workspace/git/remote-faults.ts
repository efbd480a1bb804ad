// Why a remote did not serve git, and whether to try again.
import { setTimeout as sleep } from 'node:timers/promises';
import { shellWord } from '../../../protocol/text.ts';
import { Secrets } from '../../agents/secrets.ts';
import { errorMessage } from '../../errors.ts';
import { Refusal } from '../../refusal.ts';
import type { Git } from './git.ts';
import { remoteUrl } from './remote.ts';

const WAITS_SECONDS = [1, 2, 4, 8, 15];

const OUTAGE =
  /could not resolve host|failed to connect|connection (refused|reset|closed|timed out)|network is unreachable|returned error: (5\d\d|429)|early EOF|empty reply|hung up unexpectedly/i;
/** Another job is fetching the same branch, or is halfway through adding its worktree. */
const CONTENTION = /cannot lock ref|bad object worktrees\//;
const REFUSED_LOGIN =
  /could not read (username|password)|authentication failed|permission (to .* )?denied|host key verification|returned error: 40[13]|repository.* not found/i;

export const isOutage = (error: unknown): boolean => OUTAGE.test(errorMessage(error));

/** What happened, with the fix. */
export async function remoteFault(git: Git, error: unknown): Promise<string> {
  const cause = new Secrets(git.host.environment).mask(errorMessage(error));
  const url = await remoteUrl(git);
  if (!url) return `${git.folder} has no remote. Add one with: git remote add origin URL`;
  const test = `On the runner's machine, as its user, this must work and ask nothing: git ls-remote ${shellWord(url)}`;
  if (REFUSED_LOGIN.test(cause)) {
    return `${url} refused the runner's login, or does not exist. Give git a credential helper or an SSH key for it. ${test}\nGit said: ${cause}`;
  }
  const what = cause.endsWith('did not finish in time')
    ? 'did not answer in time, or git was waiting for a password'
    : isOutage(error)
      ? 'could not be reached'
      : 'refused what git asked';
  return `${url} ${what}. ${test}\nGit said: ${cause}`;
}

/** Sits out a short outage. Any other failure, and a longer one, fails the job by name. */
export async function patiently<Result>(git: Git, signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
  for (const waits = [...WAITS_SECONDS]; ; ) {
    try {
      return await work();
    } catch (error) {
      signal.throwIfAborted();
      const seconds = isOutage(error) || CONTENTION.test(errorMessage(error)) ? waits.shift() : undefined;
      if (seconds === undefined) throw new Refusal('setup', await remoteFault(git, error));
      await sleep(seconds * 1000, undefined, { signal });
    }
  }
}

// A forge acts on commit messages: it tells whoever they mention, and closes the issues that they say they fix.
import { defused } from '../../../protocol/forge-text.ts';
import { createCommit } from '../git/commits.ts';
import type { Git } from '../git/git.ts';
import { remoteTips } from '../git/remote.ts';
import type { WorktreeRecord } from './records.ts';

const FORMAT = '--format=%x00%H%n%T%n%P%n%an%n%ae%n%ad%n%cn%n%ce%n%cd%n%B%x00';
const PEOPLE = ['AUTHOR', 'COMMITTER'].flatMap((who) => ['NAME', 'EMAIL', 'DATE'].map((what) => `GIT_${who}_${what}`));
/** A push sends a commit itself, whatever `git replace` shows in its place. */
const AS_PUSHED = { GIT_NO_REPLACE_OBJECTS: '1' };

/** A trailer's address mentions nobody, and a forge needs it as it is. */
function defusedLine(line: string): string {
  const [, name, address] = /^([\w-]+-by: [^<]*)(<[\w.+-]*\w@[\w.-]+>)$/i.exec(line) ?? [];
  return name ? defused(name) + address : defused(line);
}

const defusedMessage = (message: string): string => message.replace(/^.*$/gm, defusedLine);

/**
 * Makes anew those of the jobs' commits under `tip` that the remote lacks and whose messages would act, with all that
 * follows them. It moves no branch. People and times stay, so a stacked branch gets the same commits as its parent.
 * It throws if the remote cannot be asked.
 */
export async function defuseCommits(
  git: Git,
  record: WorktreeRecord,
  tip: string,
  signal: AbortSignal,
  warn: (warning: string) => void,
) {
  const { base, commit = tip, target, branch } = record;
  // An agent can move the local target too, so of that only what the branch began from is the owner's.
  const owners = target && target !== branch ? await git.ask(['merge-base', base, `refs/heads/${target}`]) : base;
  const kept = [...(await remoteTips(git, [branch, target], signal)), ...(owners ? [owners] : [])];
  const input = kept.map((id) => `^${id}\n`).join('');
  const options = ['--reverse', '--topo-order', '--date=raw', '--encoding=UTF-8', FORMAT];
  const listed = await git.run(['rev-list', ...options, tip, '--ignore-missing', '--stdin'], {
    input,
    variables: AS_PUSHED,
  });
  const byHand = new Set(commit === tip ? [] : await git.lines(['rev-list', tip, `^${commit}`]));
  const made = new Map<string, string>();
  const now = (id: string) => made.get(id) ?? id;
  for (const described of listed.split('\0').filter((_, place) => place % 2 === 1)) {
    const [id = '', tree = '', parentIds = '', ...rest] = described.split('\n');
    const author = Object.fromEntries(PEOPLE.map((name, place) => [name, rest[place]]));
    const written = rest.slice(PEOPLE.length).join('\n');
    const message = byHand.has(id) ? written : defusedMessage(written);
    const parents = parentIds.split(' ').filter(Boolean);
    if (message === written && !parents.some((parent) => made.has(parent))) continue;
    made.set(id, await createCommit(git, { tree, parents: parents.map(now), message, author }, warn));
  }
  return made.size > 0 ? { tip: now(tip), record: { base: now(base), commit: now(commit) } } : undefined;
}

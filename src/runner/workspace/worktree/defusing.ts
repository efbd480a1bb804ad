// A forge acts on commit messages: it tells whoever they mention, and closes the issues that they say they fix.
import { defused } from '../../../protocol/forge-text.ts';
import { createCommit } from '../git/commits.ts';
import type { Git } from '../git/git.ts';
import type { WorktreeRecord } from './records.ts';

const FORMAT = '--format=%x00%H%n%T%n%P%n%an%n%ae%n%ad%n%cn%n%ce%n%cd%n%B%x00';
const PEOPLE = ['AUTHOR', 'COMMITTER'].flatMap((who) => ['NAME', 'EMAIL', 'DATE'].map((what) => `GIT_${who}_${what}`));

/** A trailer's address mentions nobody, and a forge needs it as it is. */
function defusedLine(line: string): string {
  const [, name, address] = /^([\w-]+-by: [^<]*)(<[\w.+-]*\w@[\w.-]+>)$/i.exec(line) ?? [];
  return name ? defused(name) + address : defused(line);
}

const defusedMessage = (message: string): string => message.replace(/^.*$/gm, defusedLine);

/**
 * Makes anew those of the jobs' commits under `tip` that no remote has and whose messages would act, with all that
 * follows them. It moves no branch. People and times stay, so a stacked branch gets the same commits as its parent.
 */
export async function defuseCommits(git: Git, record: WorktreeRecord, tip: string, warn: (warning: string) => void) {
  const { base, commit = tip, target, branch } = record;
  const targetTip = target && target !== branch ? await git.commitOf(`refs/heads/${target}`) : base;
  const unpushed = ['--not', '--remotes', ...(targetTip ? [targetTip] : [])];
  const options = ['--reverse', '--topo-order', '--date=raw', '--encoding=UTF-8', FORMAT];
  const listed = await git.run(['rev-list', ...options, tip, ...unpushed]);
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

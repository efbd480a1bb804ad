import { isUtf8 } from 'node:buffer';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../../../protocol/limits.ts';
import { jsonBytes } from '../../../protocol/text.ts';
import type { Diffstat } from '../../../protocol/work.ts';
import type { Git } from '../git/git.ts';
import { GitError } from '../git/launch.ts';
import type { Setting } from '../git/variables.ts';
import type { Checkout } from './checkout.ts';

const DIFF = ['diff-tree', '-r', '-M', '--no-ext-diff', '--no-textconv'];
/** Room for the names of the files that are left out, and for the note. */
const NAMES_BYTES = 10_000;
const NOTE_BYTES = 1000;

/** What the job's own changes are measured against: where the branch began, and what it has since merged of its target. */
export async function diffBase(checkout: Checkout, commit: string): Promise<string> {
  const { git, record } = checkout;
  const bases = await git.independent([record.base, ...(await checkout.mergedFromTarget([commit]))]);
  if (bases.length === 1) return bases[0] as string;
  // The branch is stacked on another. Git before 2.38 cannot merge without a worktree.
  return (await git.ask(['merge-tree', '--write-tree', ...bases])) ?? record.base;
}

export async function diffstatOf(git: Git, base: string, commit: string): Promise<Diffstat> {
  const summary = await git.run([...DIFF, '--shortstat', base, commit]);
  const count = (word: string) => Number(new RegExp(`(\\d+) ${word}`).exec(summary)?.[1] ?? 0);
  return { files: count('file'), insertions: count('insertion'), deletions: count('deletion') };
}

/** The diff of each file. A line of content has a sign in front, so it is never taken for a header. */
async function fileDiffs(git: Git, range: string[], settings?: Setting[]) {
  const { output, isWhole } = await git.bytes([...DIFF, '--patch', '--binary', ...range], { settings }).then(
    (output) => ({ output, isWhole: true }),
    (error) => {
      if (!(error instanceof GitError && error.cutOutput)) throw error;
      return { output: error.cutOutput, isWhole: false };
    },
  );
  const diffs: Buffer[] = [];
  for (let start = 0; start < output.length; ) {
    const end = output.indexOf('\ndiff --git ', start) + 1 || output.length;
    if (isWhole || end < output.length) diffs.push(output.subarray(start, end));
    start = end;
  }
  return { diffs, isWhole };
}

/** A patch travels as text, so a file in another encoding than UTF-8 goes in git's binary form. */
async function binaryDiffs(git: Git, range: string[]): Promise<Buffer[]> {
  const attributes = join(await git.run(['rev-parse', '--absolute-git-dir']), 'all-binary');
  writeFileSync(attributes, '* -diff\n');
  return (await fileDiffs(git, range, [['core.attributesFile', attributes]])).diffs;
}

/** A line for each file, in the order of their diffs, for as many as there is room for. */
async function leftOutLines(git: Git, range: string[], isKept: (index: number) => boolean): Promise<string> {
  // A file that changes its type has two diffs.
  const paths = (await git.lines([...DIFF, '--name-status', ...range])).flatMap((line) =>
    Array<string>(line.startsWith('T') ? 2 : 1).fill(line.slice(line.lastIndexOf('\t') + 1)),
  );
  let lines = '';
  for (const path of new Set(paths.filter((_, index) => !isKept(index)))) {
    const more = `${lines}# Left out: ${path}\n`;
    if (jsonBytes(more) > NAMES_BYTES) break;
    lines = more;
  }
  return lines;
}

/** A patch that `git apply` takes, within `LIMITS.patchBytes`. Files that do not fit are left out whole, and named. */
export async function patchOf(
  git: Git,
  base: string,
  commit: string,
  advice = `For all of it, run in the repository: git diff ${base.slice(0, 12)} ${commit.slice(0, 12)}`,
): Promise<{ patch: string; note?: string }> {
  const range = [base, commit];
  const { diffs, isWhole } = await fileDiffs(git, range);
  const asBinary = diffs.every((diff) => isUtf8(diff)) ? [] : await binaryDiffs(git, range);
  const kept = new Map<number, string>();
  let room = LIMITS.patchBytes - NAMES_BYTES - NOTE_BYTES;
  for (const [index, diff] of diffs.entries()) {
    const exact = isUtf8(diff) ? diff : asBinary[index];
    if (!exact || exact.length > room || !isUtf8(exact)) continue;
    const text = exact.toString();
    const bytes = jsonBytes(text);
    if (bytes > room) continue;
    room -= bytes;
    kept.set(index, text);
  }
  const patch = [...kept.values()].join('');
  if (isWhole && kept.size === diffs.length) return { patch };
  const note = `The diff leaves out files that do not fit into ${LIMITS.patchBytes / 1e6} MB. ${advice}`;
  return { patch: `${patch}${await leftOutLines(git, range, (index) => kept.has(index))}# ${note}\n`, note };
}

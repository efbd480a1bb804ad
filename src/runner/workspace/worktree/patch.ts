import { isUtf8 } from 'node:buffer';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../../../protocol/limits.ts';
import { jsonBytes } from '../../../protocol/text.ts';
import type { Diffstat } from '../../../protocol/work.ts';
import { type Git, GitError } from '../git/git.ts';
import type { Setting } from '../git/variables.ts';
import type { Checkout } from './checkout.ts';

const DIFF = ['diff-tree', '-r', '-M', '--no-ext-diff', '--no-textconv'];
const NOTE_BYTES = 1000;

export async function diffstatOf({ git, record }: Checkout, commit: string): Promise<Diffstat> {
  const summary = await git.run([...DIFF, '--shortstat', record.base, commit]);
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
async function binaryDiffs({ git, record }: Checkout, range: string[]): Promise<Buffer[]> {
  const attributes = join(record.gitDir, 'all-binary');
  writeFileSync(attributes, '* -diff\n');
  return (await fileDiffs(git, range, [['core.attributesFile', attributes]])).diffs;
}

/** A patch that `git apply` takes, within `LIMITS.patchBytes`. Files that do not fit are left out whole, with a note. */
export async function patchOf(checkout: Checkout, commit: string): Promise<{ patch: string; note?: string }> {
  const { base } = checkout.record;
  const { diffs, isWhole } = await fileDiffs(checkout.git, [base, commit]);
  const asBinary = diffs.every((diff) => isUtf8(diff)) ? [] : await binaryDiffs(checkout, [base, commit]);
  const kept: string[] = [];
  let room = LIMITS.patchBytes - NOTE_BYTES;
  for (const [index, diff] of diffs.entries()) {
    const exact = isUtf8(diff) ? diff : asBinary[index];
    if (!exact || exact.length > room || !isUtf8(exact)) continue;
    const text = exact.toString();
    const bytes = jsonBytes(text);
    if (bytes > room) continue;
    room -= bytes;
    kept.push(text);
  }
  if (isWhole && kept.length === diffs.length) return { patch: kept.join('') };
  const note = `The stored diff leaves out files that do not fit into ${LIMITS.patchBytes / 1e6} MB. For all of it, run in the repository: git diff ${base.slice(0, 12)} ${commit.slice(0, 12)}`;
  return { patch: `${kept.join('')}# ${note}\n`, note };
}

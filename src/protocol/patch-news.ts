// What is new in a change: its patch, held against an earlier patch of it. Line numbers and context are not compared,
// so that what a merge of the target brought in does not count.
import { diffArrays } from 'diff';
import type { FileDiff } from './patch.ts';

export interface ChangedLine {
  /** An added line is on the `new` side, and a removed one on the `old`. */
  side: 'new' | 'old';
  line: number;
  /** With its sign in front. */
  text: string;
}

export interface FileNews {
  path: string;
  /** The lines of the current patch that the earlier one lacks. */
  fresh: ChangedLine[];
  /** The lines of the earlier patch that the current one lacks. */
  undone: ChangedLine[];
}

/** A file that differs in more lines than this counts as written anew, since comparing it would take seconds. */
const MAX_EDITS = 2000;

const changedLines = (file?: FileDiff): ChangedLine[] =>
  (file?.hunks ?? []).flatMap(({ lines, oldStart, newStart }) => {
    const next = { old: oldStart, new: newStart };
    return lines.flatMap((text): ChangedLine[] => {
      if (text.startsWith('+')) return [{ side: 'new', line: next.new++, text }];
      if (text.startsWith('-')) return [{ side: 'old', line: next.old++, text }];
      if (text.startsWith(' ')) Object.assign(next, { old: next.old + 1, new: next.new + 1 });
      return [];
    });
  });

function compareLines(before: ChangedLine[], after: ChangedLine[]): Omit<FileNews, 'path'> {
  const parts = diffArrays(before, after, { comparator: (a, b) => a.text === b.text, maxEditLength: MAX_EDITS });
  if (!parts) return { fresh: after, undone: before };
  return {
    fresh: parts.flatMap(({ added, value }) => (added ? value : [])),
    undone: parts.flatMap(({ removed, value }) => (removed ? value : [])),
  };
}

/** What tells two changes to a file apart, other than their lines. */
const apartFromLines = (file?: FileDiff) => file && (file.hunks.length > 0 ? file.remarks.join() : file.version);

/** The files that differ. One that is not in `current` has been put back as it was. */
export function newsSince(earlier: FileDiff[], current: FileDiff[]): FileNews[] {
  const byPath = (files: FileDiff[]) => new Map(files.map((file) => [file.path, file]));
  const [before, after] = [byPath(earlier), byPath(current)];
  return [...new Set([...after.keys(), ...before.keys()])].flatMap((path) => {
    const [was, is] = [before.get(path), after.get(path)];
    const { fresh, undone } = compareLines(changedLines(was), changedLines(is));
    const differs = fresh.length + undone.length > 0 || apartFromLines(was) !== apartFromLines(is);
    return differs ? [{ path, fresh, undone }] : [];
  });
}

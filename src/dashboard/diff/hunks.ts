// A patch's hunks in the form that the diff view takes.
import type { StructuredPatchHunk } from 'diff';
import type { ChangeData, HunkData } from 'react-diff-view';

const SLICE_LINES = 50;
const NO_NEWLINE = ' ⊘ no newline at the end';

export function hunkDataOf({ lines, ...range }: StructuredPatchHunk): HunkData {
  let [oldLine, newLine] = [range.oldStart, range.newStart];
  const changes = lines.flatMap((line, place): ChangeData[] => {
    const content = line.slice(1) + (lines[place + 1]?.startsWith('\\') ? NO_NEWLINE : '');
    if (line.startsWith('\\')) return [];
    if (line.startsWith('+')) return [{ type: 'insert', isInsert: true, content, lineNumber: newLine++ }];
    if (line.startsWith('-')) return [{ type: 'delete', isDelete: true, content, lineNumber: oldLine++ }];
    return [{ type: 'normal', isNormal: true, content, oldLineNumber: oldLine++, newLineNumber: newLine++ }];
  });
  return { ...range, content: '', changes };
}

/** Parts that are each quick to draw. Lines that replace others stay with them if they can, to be shown side by side. */
export function slicesOf(hunk: HunkData): HunkData[] {
  const slices: HunkData[] = [];
  for (const change of hunk.changes) {
    const last = slices.at(-1)?.changes;
    const isFull = (last?.length ?? 0) >= (change.type === 'normal' ? SLICE_LINES : 2 * SLICE_LINES);
    if (last && !isFull) last.push(change);
    else slices.push({ ...hunk, changes: [change] });
  }
  return slices;
}

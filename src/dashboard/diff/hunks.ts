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

/** Puts each removed line before the line that replaces it, which is how the view knows a pair. */
export function paired(hunk: HunkData): HunkData {
  const rows: ChangeData[][] = [];
  let unpaired = 0;
  for (const change of hunk.changes) {
    if (change.type === 'insert' && unpaired > 0) rows.at(-unpaired--)?.push(change);
    else {
      rows.push([change]);
      unpaired = change.type === 'delete' ? unpaired + 1 : 0;
    }
  }
  return { ...hunk, changes: rows.flat() };
}

/** Parts that are each quick to draw. None parts a pair. */
export function slicesOf(hunk: HunkData): HunkData[] {
  const slices: HunkData[] = [];
  for (const change of hunk.changes) {
    const last = slices.at(-1)?.changes;
    const endsPair = change.type === 'insert' && last?.at(-1)?.type === 'delete';
    if (last && (last.length < SLICE_LINES || endsPair)) last.push(change);
    else slices.push({ ...hunk, changes: [change] });
  }
  return slices;
}

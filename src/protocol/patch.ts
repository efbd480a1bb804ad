// A stored patch, file by file.
import { parsePatch, type StructuredPatchHunk } from 'diff';

export interface FileDiff {
  path: string;
  /** What its lines do not show, such as `new`, `binary` or `renamed from a.ts`. */
  remarks: string[];
  /** Differs whenever the change to this file does. */
  version: string;
  hunks: StructuredPatchHunk[];
  insertions: number;
  deletions: number;
}

const KINDS: Record<string, string> = { 100644: 'file', 100755: 'executable', 120000: 'link', 160000: 'submodule' };

/** A line of content has a sign in front, so it never matches. */
const FILE_START = /(?<=\n)(?=diff --git |# Left out: )/;
const LEFT_OUT = /^# Left out: ([^\n]+)/;

function fileOf(section: string): FileDiff {
  const [file] = parsePatch(section);
  const { oldFileName = '', newFileName = '', oldMode, newMode, isCreate, isDelete, isRename, hunks = [] } = file ?? {};
  const [, blobs, sameMode = ''] = /\nindex (\S+) ?(\d*)/.exec(section) ?? [];
  const [before, after] = [oldMode, newMode].map((mode) => KINDS[mode ?? sameMode]);
  const remarks = [
    isCreate && `new ${after}`,
    isDelete && `deleted ${before}`,
    isRename && `renamed from ${oldFileName.slice('a/'.length)}`,
    oldMode && newMode && (after === 'executable' ? 'made executable' : 'made not executable'),
    (sameMode === '120000' || sameMode === '160000') && after,
    (file?.isBinary || section.includes('\nGIT binary patch\n')) && 'binary, or not in UTF-8',
  ].filter((remark) => typeof remark === 'string');
  const count = (sign: string) => hunks.flatMap(({ lines }) => lines).filter((line) => line.startsWith(sign)).length;
  return {
    path: (isDelete ? oldFileName : newFileName).slice('a/'.length),
    remarks,
    version: [blobs, ...remarks].join(),
    hunks,
    insertions: count('+'),
    deletions: count('-'),
  };
}

/** The name is quoted as in a header, so it is read as one. */
function leftOutFile(name: string): FileDiff {
  const path = parsePatch(`--- ${name}\n+++ ${name}\n`)[0]?.newFileName ?? name;
  return { path, remarks: ['too large to show'], version: '', hunks: [], insertions: 0, deletions: 0 };
}

export const filesOf = (patch: string): FileDiff[] =>
  patch.split(FILE_START).flatMap((section) => {
    const leftOut = LEFT_OUT.exec(section)?.[1];
    if (leftOut) return [leftOutFile(leftOut)];
    return section.startsWith('diff --git ') ? [fileOf(section)] : [];
  });

/** A patch that lacks files, or may be behind, ends in a `#` line that says so. */
export const closingNoteOf = (patch: string): string | undefined => /(?:^|\n)# ([^\n]*)\n$/.exec(patch)?.[1];

/** Adds to that line. */
export function withClosingNote(patch: string, note: string): string {
  if (!note) return patch;
  const line = note.replace(/\s+/g, ' ');
  return closingNoteOf(patch) === undefined ? `${patch}# ${line}\n` : `${patch.slice(0, -1)} ${line}\n`;
}

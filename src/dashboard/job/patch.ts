// A patch from git, file by file.
import { unquotedPath } from '../../protocol/git-path.ts';

export interface FileDiff {
  name: string;
  /** Its hunks. A file that has none has a few words about its change instead. */
  lines: string[];
}

const BINARY = 'GIT binary patch';

function nameOf(header: string, notes: string[]): string {
  const [from, to] = ['rename from ', 'rename to '].map((start) =>
    notes.find((note) => note.startsWith(start))?.slice(start.length),
  );
  if (from && to) return `${unquotedPath(from)} → ${unquotedPath(to)}`;
  // Any other header has the same path twice, as `a/PATH b/PATH`.
  const name = unquotedPath(header.slice((header.length + 1) / 2)).slice('b/'.length);
  if (notes.some((note) => note.startsWith('new file'))) return `${name} (new)`;
  return notes.some((note) => note.startsWith('deleted file')) ? `${name} (deleted)` : name;
}

function fileOf(section: string): FileDiff {
  const [header = '', ...lines] = section.split('\n');
  const start = lines.findIndex((line) => line.startsWith('@@') || line === BINARY);
  if (start < 0) return { name: nameOf(header, lines), lines };
  const name = nameOf(header, lines.slice(0, start));
  return { name, lines: lines[start] === BINARY ? ['Binary, or not in UTF-8.'] : lines.slice(start) };
}

/** A patch that was cut ends in a `#` line which says so. The job's warnings say the same. */
export const filesOf = (patch: string): FileDiff[] =>
  patch
    .replace(/\n(# .*\n)?$/, '')
    .split(/(?:^|\n)diff --git /)
    .slice(1)
    .map(fileOf);

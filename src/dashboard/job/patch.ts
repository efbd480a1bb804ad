// A patch from git, file by file.

export interface FileDiff {
  name: string;
  /** Its hunks. A file that has none, such as a binary one, has git's words about it instead. */
  lines: string[];
}

const ESCAPED_BYTES = /(?:\\[0-7]{3})+|\\(["\\])/g;

const fromOctal = (escapes: string): string =>
  new TextDecoder().decode(Uint8Array.from(escapes.slice(1).split('\\'), (digits) => Number.parseInt(digits, 8)));

/** Git quotes a path that has unusual characters, and writes each byte beyond ASCII in octal. */
const unquoted = (path: string): string =>
  path.startsWith('"') ? path.slice(1, -1).replace(ESCAPED_BYTES, (escapes, mark) => mark ?? fromOctal(escapes)) : path;

function nameOf(header: string, notes: string[]): string {
  const [from, to] = ['rename from ', 'rename to '].map((start) =>
    notes.find((note) => note.startsWith(start))?.slice(start.length),
  );
  if (from && to) return `${unquoted(from)} → ${unquoted(to)}`;
  // Any other header has the same path twice, as `a/PATH b/PATH`.
  const name = unquoted(header.slice((header.length + 1) / 2)).slice('b/'.length);
  if (notes.some((note) => note.startsWith('new file'))) return `${name} (new)`;
  return notes.some((note) => note.startsWith('deleted file')) ? `${name} (deleted)` : name;
}

export const filesOf = (patch: string): FileDiff[] =>
  patch
    .split(/(?:^|\n)diff --git /)
    .slice(1)
    .map((section) => {
      const [header = '', ...lines] = section.replace(/\n$/, '').split('\n');
      const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
      if (firstHunk < 0) return { name: nameOf(header, lines), lines };
      return { name: nameOf(header, lines.slice(0, firstHunk)), lines: lines.slice(firstHunk) };
    });

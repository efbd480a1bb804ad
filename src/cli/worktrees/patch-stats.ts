import { unquotedPath } from '../../protocol/git-path.ts';

const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r' };

const unquoted = (path: string): string => unquotedPath(path, ESCAPES);

/** The lines that each file of a patch gains and loses. */
export function fileStats(patch: string) {
  const files: { path: string; insertions: number; deletions: number }[] = [];
  let inHunks = false;
  for (const line of patch.split('\n')) {
    const file = files.at(-1);
    if (line.startsWith('diff --git ')) {
      // The header names the file twice, unless it was renamed, and then a later line has the new name.
      const names = line.slice('diff --git '.length);
      files.push({ path: unquoted(names.slice(0, names.length >> 1)).slice('a/'.length), insertions: 0, deletions: 0 });
      inHunks = false;
    } else if (line.startsWith('@@')) inHunks = true;
    else if (file && line.startsWith('rename to ')) file.path = unquoted(line.slice('rename to '.length));
    else if (file && inHunks && line.startsWith('+')) file.insertions++;
    else if (file && inHunks && line.startsWith('-')) file.deletions++;
  }
  return files;
}

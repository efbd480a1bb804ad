// Whether a conflict is still open. An agent that may not run git resolves one by editing files, so the files decide.
import { lstatSync, readFileSync } from 'node:fs';
import type { Git, IndexEntry } from '../git/git.ts';
import { onDisk, readable } from '../git/paths.ts';

const MARKER_SIZE = '7';
const TEXT_BYTES = 100e6;
const ANY_MARKER = /^(<{7,}|>{7,}) /m;

function textOf(git: Git, path: string): string | undefined {
  const file = onDisk(git.folder, path);
  const stat = lstatSync(file, { throwIfNoEntry: false });
  const text = stat?.isFile() && stat.size < TEXT_BYTES ? readFileSync(file, 'latin1') : undefined;
  return text?.slice(0, 8000).includes('\0') ? undefined : text;
}

/** Those of the paths that have gained conflict markers since `commit`. The index does not show what is `filtered`. */
export async function withMarkers(git: Git, commit: string, paths: string[], filtered: Map<string, string>) {
  const search = ['diff-index', '--cached', '--name-only', '--text', `-G${ANY_MARKER.source}`, commit];
  const touched = new Set(await git.fields(search));
  const suspects = paths.filter((path) => touched.has(path) || filtered.has(path));
  const sizes = await git.attribute('conflict-marker-size', suspects);
  return suspects.filter((path) => {
    const size = Number.parseInt(sizes.get(path) ?? MARKER_SIZE, 10);
    // Git makes them one longer in a file that both sides renamed.
    return new RegExp(`^(<{${size}}<?|>{${size}}>?) `, 'm').test(textOf(git, path) ?? '');
  });
}

/** Whether a file's markers look meant: it is new or had some at `commit`, or they are in Markdown's code blocks. */
export async function looksLikeExample(git: Git, commit: string, path: string): Promise<boolean> {
  const earlier = await git.ask(['cat-file', 'blob', `${commit}:${readable(path)}`]);
  const prose = textOf(git, path)?.replace(/^ *(```|~~~).*?^ *\1/gms, '') ?? '';
  return earlier === undefined || ANY_MARKER.test(earlier) || !ANY_MARKER.test(prose);
}

/** The conflicts that git may not have marked, as when one side deleted the file. Deleting it is a decision. */
export async function unmarkable(git: Git, stages: IndexEntry[]): Promise<string[]> {
  const paths = [...new Set(stages.map(({ path }) => path))];
  const [drivers, filters] = await Promise.all([
    git.attribute('merge', paths, 'binary'),
    git.attribute('filter', paths),
  ]);
  const has = (path: string, stage: string) => stages.some((entry) => entry.path === path && entry.stage === stage);
  const mergesAsText = (path: string) => !drivers.has(path) && !filters.has(path) && textOf(git, path) !== undefined;
  return paths
    .filter((path) => lstatSync(onDisk(git.folder, path), { throwIfNoEntry: false }))
    .filter((path) => !has(path, '2') || !has(path, '3') || !mergesAsText(path));
}

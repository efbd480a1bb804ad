// Whether a conflict is still open. An agent that may not run git resolves one by editing files, so the files decide.
import { lstatSync, readFileSync } from 'node:fs';
import type { Git } from '../git/git.ts';
import { onDisk } from '../git/paths.ts';

const MARKER_SIZE = '7';

function textOf(git: Git, path: string): string | undefined {
  const file = onDisk(git.folder, path);
  const text = lstatSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, 'latin1') : undefined;
  return text?.slice(0, 8000).includes('\0') ? undefined : text;
}

/** Those of the paths in which the index has gained conflict markers since `commit`. */
export async function withMarkers(git: Git, commit: string, paths: Set<string>): Promise<string[]> {
  const touched = await git.fields(['diff-index', '--cached', '--name-only', '-G^(<{7,}|>{7,}) ', commit]);
  const suspects = touched.filter((path) => paths.has(path));
  const sizes = await git.attribute('conflict-marker-size', suspects);
  return suspects.filter((path) => {
    const size = Number.parseInt(sizes.get(path) ?? MARKER_SIZE, 10);
    return new RegExp(`^(<{${size}}|>{${size}}) `, 'm').test(textOf(git, path) ?? '');
  });
}

/** The conflicts that git cannot mark: one side deleted the file, or it is no text. Deleting it is a decision. */
export function unmarkable(git: Git, stages: { stage: string; path: string }[]): string[] {
  const has = (path: string, stage: string) => stages.some((entry) => entry.path === path && entry.stage === stage);
  return [...new Set(stages.map(({ path }) => path))]
    .filter((path) => lstatSync(onDisk(git.folder, path), { throwIfNoEntry: false }))
    .filter((path) => !has(path, '2') || !has(path, '3') || textOf(git, path) === undefined);
}

import { lstatSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { isInside } from '../../protocol/folders.ts';
import { realPathOrSame } from '../files.ts';
import { isFolder } from '../workspace/roots.ts';

/**
 * The names within `folder` that a pattern stands for, links among them. A plain path is that file, or all in that
 * folder. Hidden files and node_modules are found only by a pattern that names them.
 */
export async function namesMatching(pattern: string, folder: string): Promise<string[]> {
  const { glob, escape: literal } = await import('glob');
  const isWithin = (path: string) => isInside(path, folder) && isInside(realPathOrSame(path), folder);
  const plain = join(folder, pattern);
  const isThere = lstatSync(plain, { throwIfNoEntry: false }) !== undefined;
  if (isThere && !(isFolder(plain) && isWithin(plain)))
    return isWithin(dirname(plain)) ? [relative(folder, plain)] : [];
  const found = await glob(isThere ? `${literal(pattern, { magicalBraces: true })}/**` : pattern, {
    cwd: folder,
    nodir: true,
    ignore: {
      childrenIgnored: (entry) =>
        !isWithin(entry.fullpath()) || (entry.name === 'node_modules' && !pattern.includes('node_modules')),
    },
  });
  const paths = found.map((name) => resolve(folder, name)).filter((path) => isWithin(dirname(path)));
  return paths.map((path) => relative(folder, path)).sort();
}

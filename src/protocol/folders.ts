// The plane compares runners' paths without their file systems, so this is lexical. Runners resolve symlinks.

const WINDOWS_ROOT = /^([a-z]:[\\/]|\\\\)/i;

export const isAbsoluteFolder = (path: string): boolean => path.startsWith('/') || WINDOWS_ROOT.test(path);

function segments(path: string): string[] {
  const names = WINDOWS_ROOT.test(path) ? path.toLowerCase().split(/[\\/]/) : path.split('/');
  const resolved: string[] = [];
  for (const name of names) {
    if (name === '..') resolved.pop();
    else if (name !== '' && name !== '.') resolved.push(name);
  }
  return resolved;
}

export function isInside(folder: string, root: string): boolean {
  const inner = segments(folder);
  return segments(root).every((name, depth) => inner[depth] === name);
}

/** By the root's real path, or by the one that its owner wrote. */
export const isInRoot = (folder: string, { path, alias }: { path: string; alias?: string }): boolean =>
  isInside(folder, path) || (alias !== undefined && isInside(folder, alias));

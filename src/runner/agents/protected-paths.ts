import { isAbsolute, join, relative, sep } from 'node:path';
import type { TurnRequest } from './turn.ts';

/** Each CLI guards its own project settings, but would let its agent write another's. */
export const settingsFolders = ({ folder }: TurnRequest): string[] =>
  ['.claude', '.gemini', '.codex'].map((name) => join(folder, name));

export function isInFolder(path: string, { folder }: TurnRequest): boolean {
  const fromFolder = relative(folder, path);
  return fromFolder.split(sep)[0] !== '..' && !isAbsolute(fromFolder);
}

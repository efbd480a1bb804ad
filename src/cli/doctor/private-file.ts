import { chmodSync, statSync } from 'node:fs';
import { shellWord } from '../../protocol/text.ts';
import { advice, type Finding } from './finding.ts';

/** Advice, if the file or folder exists and other users may read it. */
export function openToOthers(path: string, holds: string): Finding[] {
  const mode = statSync(path, { throwIfNoEntry: false })?.mode ?? 0;
  if (!(mode & 0o077)) return [];
  const close = () => chmodSync(path, mode & 0o700);
  return [advice(`${path} holds ${holds}, and is open to other users.`, `chmod go= ${shellWord(path)}`, close)];
}

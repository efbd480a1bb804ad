// Each live tree has a record on disk, so that a later runner can end what a killed one left behind.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { endTree, type Tree } from './tree.ts';

const recordsFolder = (stateFolder: string) => join(stateFolder, 'trees');

/** For the files of running turns. */
export const scratchFolder = (stateFolder: string): string => join(stateFolder, 'scratch');

export const recordFile = (stateFolder: string, treeId: string): string => join(recordsFolder(stateFolder), treeId);

export function writeRecord(file: string, leader?: Tree['leader']): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  // Appending spares the flush to disk that some file systems make when a file is overwritten.
  writeFileSync(file, leader ? `${leader.pid}\n${leader.started ?? ''}` : '', { flag: 'a' });
}

/** The record's name alone finds the tree, so one that is empty or gone still serves. */
export function readRecord(file: string): Tree {
  const [pid, started] = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
  return { id: basename(file), leader: pid ? { pid: Number(pid), started } : undefined };
}

/** For a runner's start, before its first turn. Resolves to the number of trees that were still alive. */
export async function endOrphans(stateFolder: string): Promise<number> {
  const folder = recordsFolder(stateFolder);
  const files = existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
  const wereAlive = await Promise.all(
    files.map(async (file) => {
      const wasAlive = await endTree(readRecord(file));
      rmSync(file, { force: true });
      return wasAlive;
    }),
  );
  rmSync(scratchFolder(stateFolder), { recursive: true, force: true });
  return wereAlive.filter(Boolean).length;
}

// Copies, moves and removes large folders. Whatever is at the target already stays as it is.
import { chmodSync, lstatSync, mkdirSync, readdirSync, renameSync, utimesSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { Tail } from '../../agents/lines.ts';
import { runChild } from '../../process/child.ts';
import { isDirectory, type Tree } from './tree.ts';

/** Clones where the file system can. Node's own copying takes several times as long, and cannot clone on macOS. */
const CP_FLAGS = process.platform === 'darwin' ? ['-cpPR'] : ['-dpR', '--reflink=auto'];
const MOST_ARGUMENT_CHARS = 100_000;
/** This many take about as long as one more file does. */
const BYTES_LIKE_A_FILE = 50_000;
/** Less than this many files' worth is not worth another process. */
const LEAST_SHARE = 500;

/** For a copy that a job is waiting for. */
export const LANES = Math.min(4, availableParallelism());

export interface Tools {
  /** Where their processes are put on record, so that the next runner ends them if this one is killed. */
  stateFolder: string;
  signal: AbortSignal;
}

/** Runs one of the system's own programs. Rejects if it is stopped, or exits with a code above `worstCode`. */
export async function runTool([file = '', ...args]: string[], { stateFolder, signal }: Tools, worstCode = 0) {
  const [printed, complaint] = [new Tail(2000), new Tail(500)];
  const { code } = await runChild({
    ...{ file, args, stateFolder, folder: '/', stdin: '', stop: signal },
    environment: { PATH: `/usr/bin:/bin:${process.env.PATH}`, LC_ALL: 'C' },
    onExit: () => {},
    onStdout: (text) => printed.add(text),
    onStderr: (text) => complaint.add(text),
  });
  signal.throwIfAborted();
  if (code === null || code > worstCode) throw new Error(complaint.text.trim() || `${file} was ended by a signal`);
  return printed.text;
}

const statOf = (path: string) => lstatSync(path, { throwIfNoEntry: false });

export const effortOf = ({ entries, bytes }: Tree): number => entries + bytes / BYTES_LIKE_A_FILE;

/** One `cp`. */
interface Batch {
  sources: string[];
  target: string;
  effort: number;
  chars: number;
}

/** Makes the folders that no one `cp` can take: those that have something left out, or more than `share` in them. */
function plan(top: Tree, source: string, target: string, share: number) {
  const batches: Batch[] = [];
  const made: [string, Tree][] = [];
  function open(folder: Tree, from: string, to: string): void {
    const existing = statOf(to);
    if (existing && !existing.isDirectory()) return;
    if (!existing) {
      mkdirSync(to, { mode: 0o700 });
      made.unshift([to, folder]);
    }
    let batch: Batch | undefined;
    for (const child of folder.children) {
      const [path, effort] = [join(from, child.name), effortOf(child)];
      const isTaken = existing && statOf(join(to, child.name));
      if (isDirectory(child) && (isTaken || !child.isWhole || effort > share)) {
        open(child, path, join(to, child.name));
      } else if (!isTaken) {
        if (!batch || batch.effort >= share || batch.chars >= MOST_ARGUMENT_CHARS) {
          batch = { sources: [], target: to, effort: 0, chars: 0 };
          batches.push(batch);
        }
        batch.sources.push(path);
        batch.effort += effort;
        batch.chars += path.length;
      }
    }
  }
  if (isDirectory(top)) open(top, source, target);
  else if (!statOf(target)) batches.push({ sources: [source], target, effort: 1, chars: 0 });
  return { made, batches: batches.sort((a, b) => a.effort - b.effort) };
}

/** Copies what was scanned at `source`, with up to `lanes` processes at once. Both paths are absolute. */
export async function copyTree(tree: Tree, source: string, target: string, tools: Tools, lanes = 1): Promise<void> {
  mkdirSync(dirname(target), { recursive: true });
  const { made, batches } = plan(tree, source, target, Math.max(LEAST_SHARE, effortOf(tree) / lanes));
  async function lane(): Promise<void> {
    for (let batch = batches.pop(); batch; batch = batches.pop()) {
      await runTool(['cp', ...CP_FLAGS, ...batch.sources, batch.target], tools);
    }
  }
  // After a failure the caller removes the target, so nothing may still be writing to it.
  const failure = (await Promise.allSettled(Array.from({ length: lanes }, lane))).find((end) => 'reason' in end);
  if (failure) throw failure.reason;
  for (const [folder, { mode, mtimeMs }] of made) {
    chmodSync(folder, mode);
    utimesSync(folder, new Date(), mtimeMs / 1000);
  }
}

export function moveTree(source: string, target: string): void {
  const [stat, existing] = [lstatSync(source), statOf(target)];
  if (existing && !(existing.isDirectory() && stat.isDirectory())) return;
  // Neither a read-only folder nor what is in it can be moved.
  const isReadOnly = stat.isDirectory() && (stat.mode & 0o200) === 0;
  if (isReadOnly) chmodSync(source, 0o700);
  if (existing) {
    for (const name of readdirSync(source)) moveTree(join(source, name), join(target, name));
    return;
  }
  mkdirSync(dirname(target), { recursive: true });
  renameSync(source, target);
  if (isReadOnly) chmodSync(target, stat.mode);
}

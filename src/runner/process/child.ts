// Executes one program as a tree of its own, from its start until nothing of it is left.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, rmSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { isDue } from './deadline.ts';
import { drain } from './drain.ts';
import { type Guard, startGuard } from './guard.ts';
import { recordFile, writeRecord } from './orphans.ts';
import { startOf } from './process-table.ts';
import { scriptStdio } from './script-stdio.ts';
import { endTree, followTree, TREE_VARIABLE, type Tree } from './tree.ts';

interface ChildOptions {
  file: string;
  args: string[];
  folder: string;
  environment: Record<string, string>;
  /** A stream keeps the program's input open until it ends. */
  stdin: string | Readable;
  /** The user's own code, which may open its streams by name. */
  isScript?: boolean;
  stateFolder: string;
  deadlineFile?: string;
  interruptFirst?: boolean;
  isWrapped?: boolean;
  /** Ends the tree. */
  stop: AbortSignal;
  /** The program itself has exited. What it left running is ended next, and output may still follow. */
  onExit(): void;
  onStdout(text: string): void;
  onStderr(text: string): void;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** It was ended, or never started, for the sake of the deadline file. */
  fenced: boolean;
}

function launch({ file, args, folder, environment, stdin, isScript }: ChildOptions, id: string) {
  const own = isScript && typeof stdin === 'string' ? scriptStdio(stdin) : undefined;
  try {
    const env = { ...environment, [TREE_VARIABLE]: id };
    const child = spawn(file, args, { cwd: folder, env, stdio: own?.childEnds, detached: true });
    // A program that ends without reading its input is judged by its exit.
    const input = child.stdin?.on('error', () => {});
    if (typeof stdin === 'string') input?.end(stdin);
    else if (input) stdin.pipe(input);
    const { stdout, stderr } = own ?? (child as ChildProcessWithoutNullStreams);
    return { child, stdout, stderr };
  } finally {
    for (const fd of own?.childEnds ?? []) closeSync(fd);
  }
}

async function runTree(options: ChildOptions, id: string, guard?: Guard): Promise<Exit> {
  const overdue = options.deadlineFile !== undefined && isDue(options.deadlineFile);
  if (overdue || options.stop.aborted) return { code: null, signal: null, fenced: overdue };
  const { child, stdout, stderr } = launch(options, id);
  if (child.pid === undefined) throw (await once(child, 'error'))[0];

  const { interruptFirst, isWrapped } = options;
  const tree: Tree = { id, spawnedAt: Date.now(), interruptFirst, isWrapped };
  const exited = new Promise((resolve) => child.on('exit', resolve)).then(options.onExit);
  const closings = [stdout, stderr].map((stream) => new Promise((resolve) => stream.on('close', resolve)));
  // macOS hides the environment of its own programs, such as /bin/sh.
  const unfollow = process.platform === 'darwin' ? followTree(tree) : undefined;
  let fenced = false;
  let onStop = () => {};
  try {
    tree.leader = { pid: child.pid, started: startOf(child.pid) };
    writeRecord(recordFile(options.stateFolder, id), tree.leader);
    stdout.setEncoding('utf8').on('data', options.onStdout);
    stderr.setEncoding('utf8').on('data', options.onStderr);
    fenced = await new Promise<boolean>((resolve) => {
      onStop = () => resolve(false);
      options.stop.addEventListener('abort', onStop);
      exited.then(onStop);
      guard?.gone.then(() => resolve(true));
    });
  } finally {
    // Node keeps a combined signal in memory for as long as it has a listener.
    options.stop.removeEventListener('abort', onStop);
    unfollow?.();
    await endTree(tree);
    await drain(Promise.all([exited, ...closings]));
    for (const stream of [child.stdin, stdout, stderr]) stream?.destroy();
  }
  return { code: child.exitCode, signal: child.signalCode, fenced };
}

/** Rejects if the program cannot be started. */
export async function runChild(options: ChildOptions): Promise<Exit> {
  const id = randomUUID();
  const record = recordFile(options.stateFolder, id);
  // The record and the guard come first, so that the tree is never without them.
  writeRecord(record);
  let guard: Guard | undefined;
  try {
    if (options.deadlineFile) guard = await startGuard(options.deadlineFile, record);
    const exit = await runTree(options, id, guard);
    return (await guard?.release()) ? { ...exit, fenced: true } : exit;
  } finally {
    await guard?.release();
    rmSync(record, { force: true });
  }
}

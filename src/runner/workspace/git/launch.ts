// One git process, from its start until its output is in.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { Tail } from '../../agents/lines.ts';
import type { Environment } from '../../agents/turn.ts';
import { drain } from '../../process/drain.ts';
import { recordFile, writeRecord } from '../../process/orphans.ts';
import { startOf } from '../../process/process-table.ts';
import { endTree, TREE_VARIABLE } from '../../process/tree.ts';

/** Output past this is dropped, and git is stopped. */
const OUTPUT_BYTES = 64 * 2 ** 20;

export interface Launch {
  input?: Buffer | string;
  /** Ends git and whatever it has started, such as ssh. */
  signal?: AbortSignal;
  /** Where the process is put on record, so that the next runner ends it if this one is killed. */
  stateFolder?: string;
}

/** Git ran, and failed. The message is what it said. */
export class GitError extends Error {
  constructor(
    message: string,
    /** What it printed, if it was stopped for printing too much. */
    readonly cutOutput?: Buffer,
  ) {
    super(message);
  }
}

export async function launchGit(args: string[], cwd: string, variables: Environment, launch: Launch = {}) {
  const { input, signal, stateFolder } = launch;
  signal?.throwIfAborted();
  const id = randomUUID();
  // In a session of its own it has no terminal to ask for a password, and Ctrl-C does not cut a commit short.
  const child = spawn('git', args, { cwd, env: { ...variables, [TREE_VARIABLE]: id }, detached: true });
  const { pid } = child;
  if (pid === undefined) throw (await once(child, 'error'))[0];
  const leader = () => ({ pid, started: startOf(pid) });
  const spawnedAt = Date.now();
  let stopping: Promise<unknown> | undefined;
  const stop = () => {
    stopping ??= endTree({ id, spawnedAt, leader: leader() });
  };
  const [stdout, stderr]: [Buffer[], Tail] = [[], new Tail(2000)];
  let bytes = 0;
  child.stdout.on('data', (piece: Buffer) => {
    bytes += piece.length;
    if (bytes > OUTPUT_BYTES) stop();
    else stdout.push(piece);
  });
  child.stderr.setEncoding('utf8').on('data', (text) => stderr.add(text));
  child.stdin.on('error', () => {}).end(input);
  signal?.addEventListener('abort', stop);
  const closed = new Promise((resolve) => child.on('close', resolve));
  const record = stateFolder && recordFile(stateFolder, id);
  if (record) writeRecord(record, leader());
  const [code] = await once(child, 'exit');
  signal?.removeEventListener('abort', stop);
  // An ssh that stays on to share its connection still holds git's stderr.
  await Promise.all([stopping, drain(closed)]);
  if (record) rmSync(record, { force: true });
  for (const stream of child.stdio) stream?.destroy();
  const output = Buffer.concat(stdout);
  if (bytes > OUTPUT_BYTES) throw new GitError(`git ${args[0]} printed too much`, output);
  if (code === 0) return output;
  const said = stderr.text.trim() || output.toString().trim().slice(-2000);
  throw new GitError(said || `git ${args[0]} ${signal?.aborted ? 'did not finish in time' : 'failed'}`);
}

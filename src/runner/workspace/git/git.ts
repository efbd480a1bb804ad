import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Tail } from '../../agents/lines.ts';
import type { Environment } from '../../agents/turn.ts';
import { drain } from '../../process/drain.ts';
import { type ConfigEntry, plainVariables, type Setting, safeVariables } from './variables.ts';

/** Output past this is dropped, and git is stopped. */
const OUTPUT_BYTES = 64 * 2 ** 20;

/** These read no file's content, move no ref and reach no remote, so no setting gives them a program to run. */
const INERT = ['rev-parse', 'merge-base', 'check-ref-format', 'ls-files'];

interface GitOptions {
  input?: Buffer | string;
  settings?: Setting[];
  /** Ends git and whatever it has started, such as ssh. */
  signal?: AbortSignal;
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

async function runGit(args: string[], cwd: string, env: Environment, { input, signal }: GitOptions = {}) {
  signal?.throwIfAborted();
  // In a session of its own it has no terminal to ask for a password, and Ctrl-C does not cut a commit short.
  const hasGroup = process.platform !== 'win32';
  const child = spawn('git', args, { cwd, env, detached: hasGroup });
  if (child.pid === undefined) throw (await once(child, 'error'))[0];
  const target = hasGroup ? -child.pid : child.pid;
  const stop = () => child.exitCode === null && child.signalCode === null && process.kill(target);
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
  const [code] = await once(child, 'exit');
  signal?.removeEventListener('abort', stop);
  // An ssh that stays on to share its connection still holds git's stderr.
  await drain(closed);
  for (const stream of child.stdio) stream?.destroy();
  const output = Buffer.concat(stdout);
  if (bytes > OUTPUT_BYTES) throw new GitError(`git ${args[0]} printed too much`, output);
  if (code === 0) return output;
  const said = stderr.text.trim() || output.toString().trim().slice(-2000);
  throw new GitError(said || `git ${args[0]} ${signal?.aborted ? 'did not finish in time' : 'failed'}`);
}

/** Git in one folder, running none of the repository's code. */
export class Git {
  private readonly variables: Environment;

  /** With `gitDir`, the folder's own `.git` is not read. */
  constructor(
    readonly folder: string,
    readonly environment: Environment,
    gitDir?: string,
  ) {
    this.variables = { ...plainVariables(environment), ...(gitDir && { GIT_DIR: gitDir, GIT_WORK_TREE: folder }) };
  }

  async version(): Promise<string> {
    return /\d[\d.]*/.exec(String(await runGit(['version'], this.folder, this.variables)))?.[0] ?? '0';
  }

  async config(): Promise<ConfigEntry[]> {
    const listed = await runGit(['config', '--list', '--show-scope', '-z'], this.folder, this.variables);
    const entries = [...listed.toString().matchAll(/([^\0]*)\0([^\n\0]*)\n?([^\0]*)\0/g)];
    return entries.map(([, scope, key = '', value = '']) => {
      // It could not be spelt again, to override it.
      if (/^(filter|merge|hook|lfs|credential)\..*\uFFFD/s.test(key)) {
        throw new Error(`The git setting ${key} is not UTF-8. Remove it with: git config --edit`);
      }
      return { key, value, isRepositorys: scope === 'local' || scope === 'worktree' };
    });
  }

  /** The config is read each time, since an agent may have changed it. */
  async bytes(args: string[], options: GitOptions = {}): Promise<Buffer> {
    const safe = INERT.includes(args[0] ?? '')
      ? { ...safeVariables(this.variables, [], []), GIT_ALLOW_PROTOCOL: 'none' }
      : safeVariables(this.variables, await this.config(), options.settings ?? []);
    return runGit(args, this.folder, { ...this.variables, ...safe }, options);
  }

  async run(args: string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, '');
  }

  /** Undefined where git says no. */
  ask(args: string[]): Promise<string | undefined> {
    return this.run(args).catch((error) => {
      if (error instanceof GitError) return undefined;
      throw error;
    });
  }

  commitOf(name: string): Promise<string | undefined> {
    return this.ask(['rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`]);
  }

  /** The paths that a command lists, a character for each byte, so that any file name survives. */
  async paths(command: string, ...args: string[]): Promise<string[]> {
    return (await this.bytes([command, '-z', ...args])).toString('latin1').split('\0').slice(0, -1);
  }
}

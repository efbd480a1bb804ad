// Runs the built `bifrost` as real processes, in a temporary folder and with nothing of this machine's environment.
// It needs no test runner:
//
//   const sandbox = createSandbox();
//   const { client } = await sandbox.up();
//   const { stdout } = await sandbox.bifrost(['submit', 'Hello', '--follow']);
//   await sandbox.close();
import { spawn, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectionFile } from '../../src/cli/connection.ts';
import { type Client, createClient } from '../../src/client/client.ts';
import { readHolders } from '../../src/local/ownership.ts';
import { inPackage } from '../../src/local/package-root.ts';
import { liveProcesses } from '../../src/runner/process/process-table.ts';
import { fakeAgents } from '../fakes/fake-agents.ts';

export const PROGRAM = inPackage('dist/node/bifrost.js');

/** A `program` whose BIFROST_HOME is a real disk with these mount options, in a namespace that only it is in. */
export const onDisk = (options: string, program = [process.execPath, PROGRAM]): string[] => [
  ...['unshare', '-Urm', 'sh', '-c', `mount -t tmpfs -o ${options} tmpfs "$BIFROST_HOME" && exec "$@"`, 'sh'],
  ...program,
];

export function canMount(): boolean {
  const [command, ...args] = onDisk('ro', ['true']);
  return spawnSync(command, args, { env: { PATH: process.env.PATH, BIFROST_HOME: tmpdir() } }).status === 0;
}

export interface RunOptions {
  /** Laid over the sandbox's environment. Undefined takes a variable away. */
  env?: Record<string, string | undefined>;
  /** By default `sandbox.folder`. */
  cwd?: string;
  stdin?: string | Buffer;
  /** In place of `node dist/node/bifrost.js`. */
  program?: string[];
}

export interface DaemonOptions extends RunOptions {
  args?: string[];
}

export interface Result {
  /** Null after a signal. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
}

/** Waits until `condition` gives something, and gives that. */
export async function until<Value>(what: string, condition: () => Value | Promise<Value>): Promise<NonNullable<Value>> {
  for (const deadline = Date.now() + 90_000; Date.now() < deadline; await sleep(20)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

function signalIfAlive(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended already.
  }
}

/** A process in a group of its own, as a shell's job is. */
function launch([command, ...args]: string[], { env, cwd, stdin }: RunOptions) {
  const child = spawn(command, args, { env, cwd, detached: true });
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      printed[name] += text;
    });
  }
  child.stdin.on('error', () => {}).end(stdin);
  let hasEnded = false;
  const exited = new Promise<Result>((resolve, reject) => {
    child.on('error', reject).on('close', (exitCode) => {
      hasEnded = true;
      resolve({ exitCode, ...printed });
    });
  });
  const output = () => printed.stdout + printed.stderr;
  const signal = (name: NodeJS.Signals) => void child.kill(name);
  const end = (name: NodeJS.Signals) => {
    signal(name);
    signal('SIGCONT');
    return exited;
  };
  return {
    pid: child.pid as number,
    exited,
    /** Its stdout so far, then its stderr. */
    output,
    /** A daemon's log so far. */
    log: () => printed.stderr.match(/^\{.*\}$/gm)?.map((line) => JSON.parse(line)) ?? [],
    printed: (text: string) =>
      until(`"${text}"`, () => {
        if (hasEnded && !output().includes(text)) throw new Error(`It ended before "${text}":\n${output()}`);
        return output().includes(text);
      }),
    signal,
    /** Signals the whole group, as a terminal does. */
    pressCtrlC: () => signalIfAlive(-(child.pid as number), 'SIGINT'),
    stop: () => end('SIGTERM'),
    kill: () => end('SIGKILL'),
  };
}

export type Process = ReturnType<typeof launch>;

export interface RunnerProcess extends Process {
  /** Stops it if it still runs, and starts it again on the same home (and port). This object is then the new one. */
  restart(changes?: DaemonOptions): Promise<void>;
}

export interface PlaneProcess extends RunnerProcess {
  url: string;
  token: string;
  client: Client;
  /** Miniflare's process and workerd, which are in a process group of their own. */
  planePids(): { host: number; workerd: number };
}

const BANNER_END = { up: 'Folders', serve: 'Admin token', runner: 'Folders' };

export function createSandbox() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'bifrost-e2e-')));
  const newFolder = (name: string) => {
    mkdirSync(join(root, name), { recursive: true });
    return join(root, name);
  };
  const folder = newFolder('app');
  const agents = fakeAgents(join(root, 'user'));
  const home = join(root, 'user', '.bifrost');
  const environment = {
    ...agents.environment,
    TMPDIR: newFolder('tmp'),
    BIFROST_PORT: '0',
    BIFROST_RUNNER_NAME: 'laptop',
  };
  let plane: PlaneProcess | undefined;

  /** Starts a command and does not wait for it. */
  const start = (
    args: string[],
    { env, cwd = folder, stdin, program = [process.execPath, PROGRAM] }: RunOptions = {},
  ) => launch([...program, ...args], { env: { ...environment, ...env }, cwd, stdin });

  const bifrost = (args: string[], options?: RunOptions) => start(args, options).exited;

  async function startDaemon(command: keyof typeof BANNER_END, options: DaemonOptions) {
    const started = start([command, ...(options.args ?? [])], options);
    await started.printed(options.args?.includes('--json') ? '"version"' : BANNER_END[command]);
    return started;
  }

  /** Gives `running` a `restart`, which runs `again` with the changes and takes on what that gives. */
  function restartable<Running extends Process>(running: Running, options: DaemonOptions, again) {
    const restart = async (changes: DaemonOptions = {}) => {
      await running.stop();
      const next = await again({ ...options, ...changes, env: { ...options.env, ...changes.env } });
      Object.assign(running, next);
      restartable(running, next.options, again);
    };
    return Object.assign(running, { options, restart });
  }

  async function startPlane(command: 'up' | 'serve', options: DaemonOptions = {}): Promise<PlaneProcess> {
    const started = await startDaemon(command, options);
    const planeHome = options.env?.BIFROST_HOME ?? home;
    const { url, token } = JSON.parse(readFileSync(connectionFile(planeHome), 'utf8'));
    const planePids = () => {
      const [host, workerd] = readHolders(planeHome)?.children.map(({ pid }) => pid) ?? [];
      return { host, workerd };
    };
    const running = { ...started, url, token, client: createClient({ url, token }), planePids };
    const onSamePort = { ...options, env: { ...options.env, BIFROST_PORT: new URL(url).port } };
    plane = restartable(running, onSamePort, (next) => startPlane(command, next));
    return plane;
  }

  /**
   * A runner for the newest plane, with its admin token, unless `env` has another BIFROST_URL or BIFROST_TOKEN.
   * Resolves once the plane has heard from it, or with `online: false` as soon as it has started.
   */
  async function runner(options: DaemonOptions & { online?: boolean } = {}): Promise<RunnerProcess> {
    const env = { BIFROST_URL: plane?.url, BIFROST_TOKEN: plane?.token, ...options.env };
    const since = new Date().toISOString();
    const started = await startDaemon('runner', { ...options, env });
    const name = /^Runner +(.+?): \d+ at once/m.exec(started.output())?.[1];
    const isHeard = (each) => each.name === name && each.online && each.lastHeartbeatAt >= since;
    if (options.online !== false)
      await until(`the runner ${name}`, async () => (await plane?.client.runners.list())?.some(isHeard));
    return restartable(started, options, runner);
  }

  /** Whatever was started here, orphans and agents included, has this sandbox's own folder in its environment. */
  const ownProcesses = () => liveProcesses().filter((entry) => entry.environment().includes(`HOME=${root}/`));

  return {
    root,
    /** Where commands run by default, and so a root of the runner. */
    folder,
    /** BIFROST_HOME, by default. */
    home,
    agents,
    newFolder,
    start,
    bifrost,
    /** Runs a command with `--json`, and gives what it printed. */
    async json(args: string[], options?: RunOptions) {
      const { stdout, stderr } = await bifrost([...args, '--json'], options);
      if (!stdout) throw new Error(`bifrost ${args.join(' ')} printed no JSON: ${stderr}`);
      return JSON.parse(stdout);
    },
    /** Resolves once its runner, `laptop`, is connected. */
    up: (options?: DaemonOptions) => startPlane('up', options),
    serve: (options?: DaemonOptions) => startPlane('serve', options),
    runner,
    livePids: () => ownProcesses().map(({ pid }) => pid),
    async close() {
      await until('every process to end', () => {
        const left = ownProcesses();
        for (const { pid } of left) signalIfAlive(pid, 'SIGKILL');
        return left.length === 0;
      });
      rmSync(root, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

export type Sandbox = ReturnType<typeof createSandbox>;

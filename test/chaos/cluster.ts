// A plane and three runners as real processes, each runner behind a network of its own.
import {
  appendFileSync,
  closeSync,
  copyFileSync,
  openSync,
  readdirSync,
  readSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { addRoot } from '../../src/runner/workspace/roots.ts';
import { type Process, type Sandbox, until } from '../e2e/harness.ts';
import type { Forge } from './forge.ts';
import { startNetwork } from './network.ts';
import { createRepository } from './repository.ts';

export const SLOTS = 4;
/** The version of each one's agent. The last lacks the two-way mode. */
const RUNNERS = { ash: '2.1.0', birch: '2.1.0', cedar: '1.0.0' };
export const PARK_SECONDS = 2;

/** Short, so that silences have consequences within seconds. */
const PLANE_SETTINGS = {
  BIFROST_HEARTBEAT_SECONDS: '1',
  BIFROST_LEASE_SECONDS: '6',
  BIFROST_BACKOFF_SECONDS: '0.5',
  BIFROST_FORGE_SECONDS: '1',
};

/** Keeps every process's log, and notices one that ends unasked. */
export function createWatch() {
  const logs = new Map<string, () => string>();
  const dismissed = new Set<Process>();
  let fail: (error: Error) => void;
  const failure = new Promise<never>((_, reject) => {
    fail = reject;
  });
  return {
    logs,
    failure,
    add(name: string, started: Process) {
      logs.set(name, started.output);
      started.exited.then(({ stderr }) => {
        if (!dismissed.has(started)) fail(new Error(`${name} ended by itself:\n${stderr.slice(-2000)}`));
      });
    },
    dismiss(started: Process): Process {
      dismissed.add(started);
      return started;
    },
  };
}

function readFrom(file: string, start: number): string {
  const bytes = Buffer.alloc(statSync(file).size - start);
  const descriptor = openSync(file, 'r');
  readSync(descriptor, bytes, { position: start });
  closeSync(descriptor);
  return bytes.toString();
}

export async function startCluster(
  sandbox: Sandbox,
  program: string[],
  forge: Forge,
  watch: ReturnType<typeof createWatch>,
) {
  const folder = sandbox.newFolder('chaos');
  const ledgerFile = join(folder, 'ledger');
  writeFileSync(ledgerFile, '');
  const starts = sandbox.newFolder('chaos/starts');
  sandbox.newFolder('chaos/replies');
  const limits = sandbox.newFolder('chaos/limits');
  // A copy, so that work in the checkout cannot change it in mid-run.
  const agent = join(folder, 'agent.sh');
  copyFileSync(new URL('agent.sh', import.meta.url), agent);
  const forTheLedger = { sandboxWrite: [folder], sandboxEnv: ['CHAOS_FOLDER', 'CHAOS_RUNNER', 'CHAOS_DECOY'] };

  let planeLives = 0;
  async function serve(port: string) {
    const started = await sandbox.serve({ program, env: { ...PLANE_SETTINGS, BIFROST_PORT: port } });
    watch.add(`plane#${++planeLives}`, started);
    return started;
  }
  let serving = await serve('0');
  const { url, token, client } = serving;
  const plane = {
    pids: () => ({ serve: serving.pid, ...serving.planePids() }),
    kill: () => watch.dismiss(serving).kill(),
    async start() {
      serving = await serve(new URL(url).port);
    },
    wipeCoordinator: () => rmSync(join(sandbox.home, 'data', 'do'), { recursive: true }),
    /** Gives how often the harm before it has struck. */
    harmD1: async (harm: string) => Number(await (await fetch(`${url}/chaos/d1/${harm}`)).text()),
    answers: () => until('the plane to answer', () => client.runners.list().catch(() => undefined)),
  };

  async function startRunner([name, version]: [string, string], place: number) {
    const network = await startNetwork(url);
    const user = sandbox.newFolder(`users/${name}`);
    const decoy = join(user, 'decoy');
    writeFileSync(decoy, '');
    forge.logInGit(user);
    const repository = createRepository(sandbox.newFolder(`repositories/${name}`), { isTargetCheckedOut: place === 0 });
    const home = sandbox.newFolder(`homes/${name}`);
    // The project in which jobs work that need no repository. Each machine has its own.
    const desk = sandbox.newFolder(`machines/${name}/desk`);
    for (const root of [desk, repository.folder]) addRoot(home, root, root, forTheLedger);
    let lives = 0;
    let running: Process;
    async function start() {
      const env = {
        BIFROST_URL: network.proxy.url,
        BIFROST_HOME: home,
        BIFROST_RUNNER_NAME: name,
        BIFROST_SLOTS: String(SLOTS),
        BIFROST_SHELL: '1',
        BIFROST_REPOS: forge.cloneUrl,
        BIFROST_PARK_SECONDS: String(PARK_SECONDS),
        HOME: user,
        CLAUDE_PATH: agent,
        CLAUDE_CHAOS_VERSION: version,
        CHAOS_DECOY: decoy,
        CHAOS_FOLDER: folder,
        CHAOS_RUNNER: `${name}#${++lives}`,
      };
      running = await sandbox.runner({ program, env, online: false });
      watch.add(env.CHAOS_RUNNER, running);
    }
    await start();
    return {
      name,
      network,
      repository,
      start,
      signal: (signal: NodeJS.Signals) => running.signal(signal),
      drain: () => watch.dismiss(running).stop(),
      kill() {
        appendFileSync(ledgerFile, `kill ${name}#${lives}\n`);
        return watch.dismiss(running).kill();
      },
      /** Its agents meet a rate limit from now on, which states this reset unless it is 0. */
      limit: (resetSeconds: number) => writeFileSync(join(limits, name), `${resetSeconds}\n`),
      liftLimit: () => rmSync(join(limits, name)),
    };
  }

  const runners = await Promise.all(Object.entries(RUNNERS).map(startRunner));
  await until('every runner to check in', async () => (await client.runners.list()).length === runners.length);
  await forge.connect(client);
  return {
    ...{ url, token, client, plane, runners, forge },
    jobsBegun: () => readdirSync(starts).length,
    ledger: (fromByte = 0) => readFrom(ledgerFile, fromByte),
    ledgerBytes: () => statSync(ledgerFile).size,
  };
}

export type Cluster = Awaited<ReturnType<typeof startCluster>>;
export type Runner = Cluster['runners'][number];

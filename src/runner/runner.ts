import { resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import type { Permissions } from '../protocol/backends.ts';
import type { Root } from '../protocol/runner.ts';
import { counted } from '../protocol/text.ts';
import type { Backends } from './agents/find.ts';
import { pruneSessions } from './agents/session-memory.ts';
import { Daemon } from './daemon.ts';
import { errorCode, errorMessage } from './errors.ts';
import { planeAddress } from './link/address.ts';
import { Owner, type OwnerOptions } from './owner/owner.ts';
import { endOrphans } from './process/orphans.ts';
import { clearSandboxes } from './sandbox/enclosure.ts';
import { pruneSandboxes } from './sandbox/folders.ts';
import { Keeper } from './sandbox/keeper.ts';
import { letsJobsRunCode } from './settings.ts';
import { lockRunner } from './spool/lock.ts';
import { runnerFolder, Spool } from './spool/spool.ts';

const PRUNE_EVERY_MS = 6 * 3600 * 1000;

export interface RunnerOptions extends OwnerOptions {
  url: string;
  token: string;
}

export interface RunningRunner {
  name: string;
  slots: number;
  permissions: Permissions;
  shell: boolean;
  /** Which jobs are confined, or what is missing for that. */
  sandbox: string;
  /** As they were at the start. */
  roots: Root[];
  backends: Backends;
  /** Resolves at the plane's first reply, and never if the runner stops first. */
  connected: Promise<void>;
  /** Rejects with a one-line error when the runner cannot go on. */
  stopped: Promise<void>;
  /** Ends the agents, hands their jobs back, and delivers what it can. */
  stop(): Promise<void>;
}

function keepPruning(spool: Spool, { stock, log }: Owner): NodeJS.Timeout {
  const prune = () =>
    Promise.all([
      spool.pruneLogs(Date.now()),
      stock.prune(),
      pruneSessions(spool.folder, Date.now()),
      pruneSandboxes(spool.folder, Date.now()),
    ]).catch((error) => log.warn(`Cannot delete old files: ${errorMessage(error)}`));
  prune();
  return setInterval(prune, PRUNE_EVERY_MS);
}

async function start(options: RunnerOptions): Promise<RunningRunner> {
  const owner = new Owner(options);
  const address = await planeAddress(options.url, options.token, owner.environment);
  const { name, slots, permissions } = owner.settings;
  const shell = letsJobsRunCode(owner.settings);
  const sandbox =
    owner.sandboxSupport.look() ?? (owner.settings.sandbox === 'always' ? 'every job' : 'jobs with --sandbox');
  const folder = runnerFolder(options.home, name);
  const unlock = lockRunner(folder, name);
  try {
    const orphans = await endOrphans(folder);
    if (orphans > 0)
      options.log.warn(`Ended the processes of ${counted(orphans, 'job')} that an earlier runner left behind.`);
    await clearSandboxes(folder);
    const spool = new Spool(folder);
    const daemon = new Daemon(address, owner, spool, options.log);
    const connected = new Promise<void>((resolve) => {
      daemon.onReply = resolve;
    });
    if (owner.settings.sandbox === 'always' && !owner.sandboxSupport.fault) Keeper.prepare(folder, owner.environment);
    const pruning = keepPruning(spool, owner);
    const stopped = daemon.run().finally(async () => {
      clearInterval(pruning);
      await Keeper.dismissAll(folder);
      unlock();
    });
    // A caller may start to listen only later, and then still gets the rejection.
    const settled = stopped.catch(() => {});
    const stop = () => daemon.stop().then(() => settled);
    return {
      name,
      slots,
      permissions,
      shell,
      sandbox,
      roots: owner.roots,
      backends: daemon.backends,
      connected,
      stopped,
      stop,
    };
  } catch (error) {
    unlock();
    throw error;
  }
}

/** Rejects with a one-line error that names the fix. */
export async function startRunner(options: RunnerOptions): Promise<RunningRunner> {
  // Left alone, V8 lets a small heap grow fourfold between collections, and a flood of output fills it with garbage.
  setFlagsFromString('--heap-growing-percent=10');
  const home = resolve(options.home);
  // Wherever the token came from, being among the variables is what gets it masked in output.
  const environment = { ...options.environment, BIFROST_TOKEN: options.token };
  try {
    return await start({ ...options, home, environment, envFile: resolve(options.envFile) });
  } catch (error) {
    if (!errorCode(error)) throw error;
    const fix = 'Free some disk space, make it writable, or set BIFROST_HOME to another folder.';
    throw new Error(`The runner cannot keep its files in ${home} (${errorMessage(error)}). ${fix}`, { cause: error });
  }
}

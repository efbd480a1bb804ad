// The plane on this machine: the same Worker that Cloudflare would run, with its data under BIFROST_HOME.
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { checkAddress, localUrl } from './address.ts';
import { type Host, type PlaneLog, startHost } from './host-process.ts';
import { claimHome, type StartOf } from './ownership.ts';
import { inPackage } from './package-root.ts';
import { planeVariables } from './variables.ts';

export interface PlaneOptions {
  /** An existing folder. */
  home: string;
  host: string;
  /** 0 picks a free one. */
  port: number;
  token: string;
  /** The source of the Worker's variables. */
  environment: Record<string, string | undefined>;
  log: PlaneLog;
  startOf: StartOf;
}

export interface Plane {
  url: string;
  /** Resolves after `stop`. Rejects if workerd died and could not be kept running. */
  stopped: Promise<void>;
  stop(): Promise<void>;
}

const MAX_DEATHS_A_MINUTE = 5;

export async function startPlane(options: PlaneOptions): Promise<Plane> {
  const { home, host, port, token, environment, log, startOf } = options;
  const variables = { BIFROST_DATABASE_MB: '0', ...planeVariables(environment), BIFROST_TOKEN: token };
  if (!existsSync(inPackage('dist/worker/index.js'))) {
    throw new Error(`The Worker is not built. In ${inPackage()}, run: npm run build`);
  }
  const dataFolder = join(home, 'data');
  mkdirSync(dataFolder, { recursive: true, mode: 0o700 });
  const claim = await claimHome(home, startOf);

  async function launch(port: number): Promise<Host> {
    const orphans = await claim.endOrphans();
    if (orphans.length) log.warn(`Ended an orphaned workerd of an earlier start (process ${orphans.join(', ')})`);
    await checkAddress(host, port);
    return startHost({ dataFolder, host, port, variables }, log, claim.recordChildren);
  }

  let current = await launch(port).catch(async (error) => {
    await claim.release();
    throw error;
  });
  let stopping = false;

  async function keepRunning() {
    let deaths: number[] = [];
    while (true) {
      const reason = await current.ended;
      if (stopping) return;
      deaths = [...deaths.filter((at) => Date.now() - at < 60_000), Date.now()];
      if (deaths.length >= MAX_DEATHS_A_MINUTE) {
        throw new Error(`The plane died ${deaths.length} times in a minute, and stays down. ${reason}`);
      }
      log.error(`The plane died, and is starting again. ${reason}`);
      current = await launch(current.port);
      if (stopping) await current.stop();
      else log.info('The plane is back');
    }
  }

  const stopped = keepRunning().finally(claim.release);
  // Whoever awaits `stopped` later still gets the failure.
  const settled = stopped.catch(() => {});
  return {
    url: localUrl(host, current.port),
    stopped,
    async stop() {
      stopping = true;
      await current.stop();
      await settled;
    },
  };
}

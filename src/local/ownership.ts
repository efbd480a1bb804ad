// One plane a home. A file names the processes that have the data open, so that the next start can tell a running
// plane from the remains of a killed one.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import writeFileAtomic from 'write-file-atomic';

/** When a process started, or undefined if it is not alive. A pid is reused, but never together with this. */
export type StartOf = (pid: number) => string | undefined;

interface KnownProcess {
  pid: number;
  started: string | undefined;
}

interface Holders {
  owner: KnownProcess;
  /** Miniflare's process, then workerd. */
  children: KnownProcess[];
}

export const holdersFile = (home: string): string => join(home, 'plane-processes.json');

export function readHolders(home: string): Holders | undefined {
  try {
    return JSON.parse(readFileSync(holdersFile(home), 'utf8'));
  } catch {
    return undefined;
  }
}

const stillRuns = ({ pid, started }: KnownProcess, startOf: StartOf) =>
  started !== undefined && startOf(pid) === started;

/** The pids of those that are alive. */
export function liveHolders(home: string, startOf: StartOf): { owner?: number; children: number[] } {
  const holders = readHolders(home);
  const alive = (all: KnownProcess[]) => all.filter((each) => stillRuns(each, startOf)).map(({ pid }) => pid);
  return holders ? { owner: alive([holders.owner])[0], children: alive(holders.children) } : { children: [] };
}

/** Makes this process the home's one plane, or throws if it has one. */
export async function claimHome(home: string, startOf: StartOf) {
  const known = (pid: number): KnownProcess => ({ pid, started: startOf(pid) });
  const isAlive = (each: KnownProcess) => stillRuns(each, startOf);
  const owner = known(process.pid);
  let children: KnownProcess[] = [];
  const save = () => writeFileAtomic.sync(holdersFile(home), JSON.stringify({ owner, children } satisfies Holders));

  // The lock only makes reading and writing the file one step.
  const retries = { retries: 150, factor: 1, minTimeout: 100 };
  const unlock = await lock(holdersFile(home), { realpath: false, retries });
  try {
    const before = readHolders(home);
    if (before && isAlive(before.owner)) {
      throw new Error(
        `A plane is already running on ${home} (process ${before.owner.pid}). Use that one, stop it, or set BIFROST_HOME to another folder.`,
      );
    }
    children = before?.children ?? [];
    save();
  } finally {
    await unlock();
  }

  /** Ends what an earlier host left behind, and gives the pids. */
  async function endOrphans(): Promise<number[]> {
    const orphans = children.filter(isAlive);
    for (const { pid } of orphans) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch {
        // It has ended by itself since.
      }
    }
    for (let waited = 0; waited < 5000 && orphans.some(isAlive); waited += 20) await sleep(20);
    return orphans.map(({ pid }) => pid);
  }

  return {
    endOrphans,
    recordChildren(pids: number[]) {
      children = pids.map(known);
      save();
    },
    async release() {
      await endOrphans();
      rmSync(holdersFile(home), { force: true });
    },
  };
}

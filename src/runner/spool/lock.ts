// Each contender leaves an empty file, then looks for a living other. The name identifies one process for all time,
// so a killed runner blocks nobody, even when its pid has been given out again.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quoted } from '../../protocol/fields.ts';
import { startOf } from '../process/process-table.ts';

const claimOf = (pid: number): string | undefined => {
  const started = startOf(pid);
  return started && `${pid}-${encodeURIComponent(started)}`;
};

/** Names this process, for a later `isLiveClaim`. */
export const ownClaim = (): string => claimOf(process.pid) ?? String(process.pid);

export const isLiveClaim = (claim: string): boolean =>
  claim === ownClaim() || (claim !== '' && claimOf(Number.parseInt(claim, 10)) === claim);

const lockFolder = (runnerFolder: string) => join(runnerFolder, 'lock');

export const isRunnerAlive = (runnerFolder: string): boolean =>
  existsSync(lockFolder(runnerFolder)) && readdirSync(lockFolder(runnerFolder)).some(isLiveClaim);

/** Keeps a second runner off this folder, until the returned function is called or this process dies. */
export function lockRunner(runnerFolder: string, name: string): () => void {
  const folder = lockFolder(runnerFolder);
  const own = ownClaim();
  const taken = (pid: number) =>
    new Error(
      `A runner named ${quoted(name)} is already running on this machine (pid ${pid}). Stop it, or give this one another BIFROST_RUNNER_NAME.`,
    );
  const unlock = () => rmSync(join(folder, own), { force: true });

  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (readdirSync(folder).includes(own)) throw taken(process.pid);
  writeFileSync(join(folder, own), '');
  for (const claim of readdirSync(folder).filter((each) => each !== own)) {
    if (isLiveClaim(claim)) {
      unlock();
      throw taken(Number.parseInt(claim, 10));
    }
    rmSync(join(folder, claim), { force: true });
  }
  return unlock;
}

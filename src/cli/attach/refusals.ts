// When a job cannot be taken over from here, and what can be done instead.
import { existsSync } from 'node:fs';
import type { Job } from '../../protocol/job.ts';
import { isFinal } from '../../protocol/job-status.ts';
import { shortId } from '../../protocol/text.ts';
import { claimsFolder } from '../../runner/attach/claims.ts';
import { sandboxedFault } from '../../runner/attach/entrance.ts';
import { isRunnerAlive } from '../../runner/spool/lock.ts';
import { runnerFolder } from '../../runner/spool/spool.ts';

function faultOfJob(job: Job): string | undefined {
  const id = shortId(job.id);
  if (job.backend === 'shell')
    return `is a shell job, which has no session, and cannot be paused. To look in: bifrost logs ${id} --follow, or bifrost diff ${id}`;
  if (job.errand) return 'is part of a landing, which cannot be taken over. Let it end, or cancel it.';
  if (isFinal(job.status))
    return `has ended, as ${job.status}. Start a follow-up in the same session, and attach to that: bifrost resume ${id}`;
  if (!job.runnerName) return `has not started, so it has no session yet. See: bifrost why ${id}`;
  if (job.sandboxed) return sandboxedFault(job.id);
}

function faultOfMachine({ id, runnerName, folder }: Job, ownFolder: string, home: string): string | undefined {
  const runner = `is on the runner ${runnerName}, which`;
  if (!existsSync(ownFolder) || (folder !== null && !existsSync(folder)))
    return `${runner} is not on this machine, or has another BIFROST_HOME than ${home}. Run this there. From here: bifrost say ${shortId(id)} TEXT`;
  if (!isRunnerAlive(ownFolder)) return `${runner} is not running. Start it first: bifrost runner (or bifrost up)`;
  if (!existsSync(claimsFolder(ownFolder))) return `${runner} is older than this command. Restart it.`;
}

/** The folder in which to claim the job. Throws what stands in the way. */
export function placeToAttach(job: Job, home: string): string {
  if (process.env.BIFROST_JOB_ID)
    throw new Error('bifrost attach is for a person, and does not work from inside a job.');
  const folder = runnerFolder(home, job.runnerName ?? '');
  const fault = faultOfJob(job) ?? faultOfMachine(job, folder, home);
  if (fault) throw new Error(`Job ${shortId(job.id)} ${fault}`);
  return claimsFolder(folder);
}

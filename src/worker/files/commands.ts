import type { UploadedPart } from '../../protocol/files.ts';
import { problem } from '../../protocol/problem.ts';
import { shortId } from '../../protocol/text.ts';
import { actingRunner, type Caller } from '../auth/caller.ts';
import type { Cycle } from '../engine/cycle.ts';
import { jobsOf } from '../jobs/book.ts';
import { expireDaily } from '../retention/store.ts';
import { sha256 } from '../secrets.ts';
import { filesOf } from './book.ts';

function store(cycle: Cycle, id: string, data: string): UploadedPart {
  const bytes = (data.length / 4) * 3 - (data.slice(-2).split('=').length - 1);
  const { parts } = filesOf(cycle);
  if (parts.length === 0) expireDaily(cycle);
  parts.push({ id, bytes, uploadedAt: cycle.now, data });
  return { id, bytes };
}

export const uploadPart = async (cycle: Cycle, data: string): Promise<UploadedPart> =>
  store(cycle, await sha256(data), data);

/** A job that was stopped still hands in its artifacts, until its runner has told the outcome. */
export async function uploadArtifactPart(
  cycle: Cycle,
  caller: Caller,
  jobId: string,
  data: string,
): Promise<UploadedPart> {
  const job = await jobsOf(cycle).find(jobId);
  const id = await sha256(data);
  const lease = job.leases.at(-1);
  actingRunner(caller, lease?.runner);
  if (!lease || lease.closed || !job.payload.artifacts)
    throw problem('stale_lease', `Job ${shortId(job.id)} awaits no artifacts.`);
  filesOf(cycle).uses.push([job.seq, id]);
  return store(cycle, id, data);
}

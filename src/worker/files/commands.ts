import { FILE_LIMITS, sizeText } from '../../protocol/file-rules.ts';
import type { UploadedPart } from '../../protocol/files.ts';
import { problem } from '../../protocol/problem.ts';
import { shortId } from '../../protocol/text.ts';
import { actingRunner, type Caller } from '../auth/caller.ts';
import type { Cycle } from '../engine/cycle.ts';
import { jobsOf } from '../jobs/book.ts';
import { expireDaily } from '../retention/store.ts';
import { sha256 } from '../secrets.ts';
import { heldBy, savePart, saveUse } from './store.ts';

/** Its attachments, an earlier attempt's artifacts, and those that are to replace them. */
const MOST_HELD = { bytes: 3 * FILE_LIMITS.bytes, parts: 5 * FILE_LIMITS.files };

function store(cycle: Cycle, id: string, data: string): UploadedPart {
  const bytes = (data.length / 4) * 3 - (data.slice(-2).split('=').length - 1);
  cycle.write(savePart(cycle.db, { id, bytes, uploadedAt: cycle.now, data }));
  expireDaily(cycle);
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
  const [id, held] = await Promise.all([sha256(data), heldBy(cycle.db, job.seq)]);
  const lease = job.leases.at(-1);
  actingRunner(caller, lease?.runner);
  if (!lease || lease.closed || !job.payload.artifacts)
    throw problem('stale_lease', `Job ${shortId(job.id)} awaits no artifacts.`);
  if (held && (held.bytes >= MOST_HELD.bytes || held.parts >= MOST_HELD.parts))
    throw problem('too_large', `Job ${shortId(job.id)} has been sent more than ${sizeText(FILE_LIMITS.bytes)}.`);
  cycle.write(saveUse(cycle.db, job.seq, id));
  return store(cycle, id, data);
}

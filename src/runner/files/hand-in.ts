// A lease's artifacts reach the plane before its outcome does, so a job that has ended has them all. Meanwhile both
// wait on disk, and a runner that stops takes up the sending, and not the work, at its next start.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import type { Client } from '../../client/client.ts';
import { Outcome } from '../../protocol/exchange.ts';
import type { StoredFile } from '../../protocol/files.ts';
import { cutEnd } from '../../protocol/text.ts';
import { errorMessage } from '../errors.ts';
import { readOptionalText } from '../files.ts';
import type { HeldLease } from '../leases/held-lease.ts';
import { patiently } from './patience.ts';

const Parcel = z.object({
  outcome: Outcome,
  artifacts: z.array(
    z.object({ name: z.string(), content: z.string().transform((data) => Buffer.from(data, 'base64')) }),
  ),
});

const parcelFile = ({ files }: HeldLease) => join(files.folder, 'artifacts.json');

/** What an earlier process had yet to hand in. */
export function unsentParcel(held: HeldLease): z.output<typeof Parcel> | undefined {
  try {
    return Parcel.parse(JSON.parse(readOptionalText(parcelFile(held)) ?? ''));
  } catch {
    return undefined;
  }
}

/** Gives the outcome to tell, or nothing if `leaving` came first and all is kept for the next start. Never rejects. */
export async function handIn(
  client: Client,
  held: HeldLease,
  outcome: Outcome,
  leaving: AbortSignal,
): Promise<Outcome | undefined> {
  const { artifacts, lease } = held;
  if (artifacts.length === 0) return outcome;
  const encoded = artifacts.map(({ name, content }) => ({ name, content: content.toString('base64') }));
  const isKept = await writeFileAtomic(parcelFile(held), JSON.stringify({ outcome, artifacts: encoded })).then(
    () => true,
    () => false,
  );
  const sent: StoredFile[] = [];
  const warnings = [...(outcome.warnings ?? [])];
  try {
    for (const { name, content } of artifacts)
      sent.push(
        await patiently(client, leaving, () => client.files.uploadArtifact(lease.jobId, name, content, leaving)),
      );
  } catch (error) {
    if (leaving.aborted && isKept) return undefined;
    const unsent = artifacts.slice(sent.length).map(({ name }) => name);
    warnings.push(
      `These artifacts could not be sent: ${cutEnd(unsent.join(', '), 400)}. ${errorMessage(error)} Look for them in the job's folder.`,
    );
  }
  held.artifacts = [];
  if (sent.length > 0) held.record({ work: { artifacts: sent } });
  try {
    rmSync(parcelFile(held), { force: true });
  } catch {
    // It goes with the lease's other files.
  }
  return { ...outcome, warnings };
}

// Which parts a job keeps: its attachments from its creation, and its latest artifacts.
import { quoted } from '../../protocol/fields.ts';
import { partsOf } from '../../protocol/file-rules.ts';
import type { StoredFile } from '../../protocol/files.ts';
import { problem } from '../../protocol/problem.ts';
import type { Cycle } from '../engine/cycle.ts';
import type { JobRow } from '../jobs/schema.ts';
import { filesOf } from './book.ts';
import { fileUses } from './schema.ts';
import { sizesOf } from './store.ts';

/** Refuses attachments that are not on the plane in full, and gives no query to a job that has none. */
export async function requireUploaded({ db }: Cycle, attachments: StoredFile[] = []): Promise<void> {
  if (attachments.length === 0) return;
  const sizes = await sizesOf(db, partsOf(attachments));
  for (const { name, bytes, parts } of attachments) {
    const stored = parts.reduce((sum, id) => sum + (sizes.get(id) ?? Number.NaN), 0);
    if (stored === bytes) continue;
    const fault = Number.isNaN(stored)
      ? 'is not on the plane: it has expired, or was never uploaded. Submit the job with the file again'
      : `says ${bytes} bytes, and its parts have ${stored}`;
    throw problem('invalid_request', `The attachment ${quoted(name)} ${fault}.`);
  }
}

export function keepAttachments(cycle: Cycle, { seq: jobSeq, payload }: JobRow): void {
  for (const partId of partsOf(payload.attachments)) cycle.newRows(fileUses).push({ jobSeq, partId });
}

/** Lets go of what earlier attempts have handed in. */
export function keepArtifacts(cycle: Cycle, { seq, payload }: JobRow, artifacts: StoredFile[]): void {
  filesOf(cycle).kept.push([seq, partsOf([...(payload.attachments ?? []), ...artifacts])]);
}

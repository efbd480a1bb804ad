// A form's values are texts, so its field of attachments holds a list as JSON, and the chosen files wait here.
import { randomKey } from '../../client/jobs.ts';
import type { StoredFile } from '../../protocol/files.ts';
import { client } from '../plane/client.ts';
import type { Values } from '../ui/form.tsx';

export type Entry = StoredFile | { name: string; bytes: number; key: string };

const chosen = new Map<string, File>();

export const entriesIn = (value?: string): Entry[] => JSON.parse(value || '[]');

export function entryFor(file: File, name: string): Entry {
  const key = randomKey();
  chosen.set(key, file);
  return { name, bytes: file.size, key };
}

/** The field's files, once all are on the plane. */
export async function uploaded(value?: string): Promise<StoredFile[] | undefined> {
  const files: StoredFile[] = [];
  for (const entry of entriesIn(value)) {
    if (!('key' in entry)) files.push(entry);
    else {
      const content = await chosen
        .get(entry.key)
        ?.arrayBuffer()
        .catch(() => undefined);
      if (!content) throw new Error(`${entry.name} is a folder, or has changed since. Remove it, and attach a file.`);
      files.push(await client.files.upload(entry.name, new Uint8Array(content)));
    }
  }
  return files.length > 0 ? files : undefined;
}

export const withUploads = async (values: Values, field: string): Promise<Values> => ({
  ...values,
  [field]: JSON.stringify(await uploaded(values[field])),
});

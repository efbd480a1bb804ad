// Until it is sent, a job has the paths of this machine's files where the plane wants what their upload gave.
import { readFile, stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import type { Client } from '../../client/client.ts';
import { quoted } from '../../protocol/fields.ts';
import { excess, freeName, nameFault } from '../../protocol/file-rules.ts';
import type { StoredFile } from '../../protocol/files.ts';
import { UsageError } from '../exit.ts';
import { fileFault } from '../input/file-fault.ts';
import { absolutePath } from '../machine-settings.ts';
import { isFields, valueAt } from '../submission/overlay.ts';

const cannotAttach = (path: string, why: string) => new UsageError(`Cannot attach ${path}: ${why}.`);

const unreadable = (path: string) => (error: unknown) => Promise.reject(cannotAttach(path, fileFault(error)));

async function look(paths: string[]) {
  const found: { path: string; name: string; bytes: number }[] = [];
  for (const path of paths) {
    const stats = await stat(path).catch(unreadable(path));
    if (stats.isDirectory()) throw cannotAttach(path, 'it is a folder. Attach its files, or an archive of it');
    if (!stats.isFile()) throw cannotAttach(path, 'it is no plain file. Save its content in one');
    const name = freeName(
      basename(path),
      found.map((other) => other.name),
    );
    const fault = nameFault(name);
    if (fault) throw cannotAttach(quoted(path), `its name ${fault}. Rename it`);
    found.push({ path, name, bytes: stats.size });
  }
  const tooMuch = excess(found);
  if (tooMuch) throw new UsageError(`What is attached ${tooMuch}`);
  return found;
}

/** Gives a function that uploads files, each only once. A relative path is taken from `from`. */
export function uploader({ files }: Client) {
  const uploaded = new Map<string, StoredFile>();
  return async (paths: string[], from = '.'): Promise<StoredFile[]> => {
    const absolute = paths.map((path) => (path.startsWith('~/') ? absolutePath(path) : resolve(from, path)));
    const attachments: StoredFile[] = [];
    for (const { path, name } of await look([...new Set(absolute)])) {
      const file = uploaded.get(path) ?? (await files.upload(name, await readFile(path).catch(unreadable(path))));
      uploaded.set(path, file);
      attachments.push({ ...file, name });
    }
    return attachments;
  };
}

/** Gives a function that readies a job for the plane. What is no list of paths is left for the plane to judge. */
export function attaching(client: Client) {
  const upload = uploader(client);
  return async <Job>(job: Job, from?: string): Promise<Job> => {
    const paths = [valueAt(job, 'payload.attachments')].flat();
    if (!isFields(job) || !paths.every((path) => typeof path === 'string')) return job;
    return { ...job, payload: { ...(job.payload as object), attachments: await upload(paths, from) } };
  };
}

// Writes a job's artifacts into a person's folder. An agent chose their names, so none is trusted.
import { lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { quoted } from '../../protocol/fields.ts';
import { nameFault } from '../../protocol/file-rules.ts';
import { fileFault } from '../input/file-fault.ts';

export interface Download {
  name: string;
  content: Uint8Array;
}

const entryAt = (path: string) => lstatSync(path, { throwIfNoEntry: false });

function requireWayTo(name: string, folder: string): void {
  const fault = nameFault(name);
  if (fault) throw new Error(`Nothing was saved: the name ${quoted(name)} ${fault}.`);
  const steps = name.split('/');
  for (const depth of steps.keys()) {
    const path = join(folder, ...steps.slice(0, depth + 1));
    const entry = entryAt(path);
    if (!entry || entry.isDirectory() === depth < steps.length - 1) continue;
    const what = entry.isSymbolicLink() ? 'a link' : entry.isDirectory() ? 'a folder' : 'a file';
    throw new Error(`Nothing was saved: ${path} is ${what}, and in the way of ${name}. Choose another folder.`);
  }
}

function save(folder: string, downloads: Download[], replaces: boolean): void {
  for (const { name } of downloads) requireWayTo(name, folder);
  const isThere = ({ name, content }: Download) =>
    entryAt(join(folder, name))?.isFile() && readFileSync(join(folder, name)).equals(content);
  const news = downloads.filter((download) => !isThere(download));
  const inTheWay = news.map(({ name }) => join(folder, name)).filter(entryAt);
  if (inTheWay.length > 0 && !replaces) {
    throw new Error(
      `Nothing was saved, since that would replace ${inTheWay.join(', ')}. Choose another folder, or add --force.`,
    );
  }
  for (const { name, content } of news) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    // A link is replaced, and never written through.
    if (replaces) rmSync(path, { force: true });
    writeFileSync(path, content, { flag: 'wx' });
  }
}

/** Saves none if one would replace a file that differs, unless it `replaces`. */
export function saveInto(folder: string, downloads: Download[], replaces = false): void {
  try {
    save(folder, downloads, replaces);
  } catch (error) {
    const { path } = error as NodeJS.ErrnoException;
    throw path ? new Error(`Cannot write ${path}: ${fileFault(error)}. Choose another folder.`) : error;
  }
}

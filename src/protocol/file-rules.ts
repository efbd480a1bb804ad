// What holds for attachments and artifacts on every side.
import type { StoredFile } from './files.ts';

export const FILE_LIMITS = {
  /** Of a job's attachments together, and again of its artifacts. */
  bytes: 10 * 2 ** 20,
  files: 100,
  /** A file travels and is stored in parts. One is a request's work within the free plan's CPU time. */
  partBytes: 150_000,
  nameBytes: 255,
} as const;

export function sizeText(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  // Rounded up, so that what is over a limit never reads as the limit.
  return bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} KB` : `${Math.ceil((bytes / 2 ** 20) * 10) / 10} MB`;
}

export const totalBytes = (files: readonly { bytes: number }[]): number =>
  files.reduce((sum, { bytes }) => sum + bytes, 0);

export const partsOf = (files: readonly StoredFile[] = []): string[] => [
  ...new Set(files.flatMap(({ parts }) => parts)),
];

export const filesText = (files: readonly { name: string; bytes: number }[] = []): string =>
  files.map(({ name, bytes }) => `${name} (${sizeText(bytes)})`).join(', ');

/** Why these are too much for one job, to follow their name in a sentence. */
export function excess(files: readonly { name: string; bytes: number }[]): string | undefined {
  if (files.length > FILE_LIMITS.files)
    return `has ${files.length} files, and a job takes ${FILE_LIMITS.files}. Pack them into one archive.`;
  if (totalBytes(files) <= FILE_LIMITS.bytes) return undefined;
  const largest = filesText(files.toSorted((a, b) => b.bytes - a.bytes).slice(0, 3));
  return `comes to ${sizeText(totalBytes(files))}, and a job takes ${sizeText(FILE_LIMITS.bytes)}. Shorten, compress or leave out: ${largest}.`;
}

const UNSAFE = /[\\\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069]/u;

/** Why a path with slashes cannot name a file inside a folder, on any machine. */
export function nameFault(name: string): string | undefined {
  if (UNSAFE.test(name)) return 'has a backslash or a control character';
  if (new TextEncoder().encode(name).length > FILE_LIMITS.nameBytes)
    return `is longer than ${FILE_LIMITS.nameBytes} bytes`;
  const steps = name.toLowerCase().split('/');
  if (steps.some((step) => /^\.{0,2}$/.test(step))) return 'is no path inside a folder';
  return steps.includes('.git') ? "is among git's own files" : undefined;
}

const folded = (name: string) => `${name.normalize().toUpperCase().toLowerCase()}/`;

/** The one of `others` that would be the same file, or its folder, on a disk that ignores letter case. */
export function twinOf(name: string, others: readonly string[]): string | undefined {
  const own = folded(name);
  return others[others.map(folded).findIndex((other) => own.startsWith(other) || other.startsWith(own))];
}

/** Every pasted picture is `image.png`, so a second one becomes `image-2.png`. */
export function freeName(name: string, taken: readonly string[]): string {
  let free = name;
  for (let number = 2; twinOf(free, taken); number++) free = name.replace(/(?<=.)(\.[^.]*)?$/, `-${number}$1`);
  return free;
}

/** The newer files take the place of older ones of their name, and of the oldest if there is no room for all. */
export function joinedFiles(older: StoredFile[], newer: StoredFile[]): StoredFile[] {
  const names = newer.map(({ name }) => name);
  const files = [...older.filter(({ name }) => !twinOf(name, names)), ...newer];
  while (excess(files)) files.shift();
  return files;
}

// The wall-clock time by which a portable job's agent must be gone, in a file that the runner and its guard both read.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

/** How long before the deadline the tree gets TERM, and KILL. */
export const TERM_LEAD_MS = 500;
export const KILL_LEAD_MS = 250;

export function renewDeadline(file: string, epochMs: number): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.new`, String(epochMs));
  renameSync(`${file}.new`, file);
}

/** Whether it is time to end the tree. A deadline that cannot be read has passed. */
export function isDue(file: string): boolean {
  try {
    return !(Date.now() < Number(readFileSync(file, 'utf8')) - TERM_LEAD_MS);
  } catch {
    return true;
  }
}

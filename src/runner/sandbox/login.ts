// A CLI renews its login as it works, and the provider then refuses the old tokens. So new ones go back to the owner's
// file, and nothing else does.
import { closeSync, constants, fstatSync, openSync, readFileSync, rmSync, unwatchFile, watchFile } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { isPlainObject } from '../../protocol/fields.ts';
import { realPathOrSame } from '../files.ts';

const RENEWED = /^((access|refresh|id)_?(token)?|expir(es|y)_?(at|date)?|last_refresh)$/i;
const LOGIN_BYTES = 1_000_000;
const WATCH_INTERVAL_MS = 500;

function withRenewed(before: unknown, after: unknown, name = ''): unknown {
  if (!isPlainObject(before)) return RENEWED.test(name) && typeof after === typeof before && after ? after : before;
  const entries = Object.entries(before);
  return Object.fromEntries(
    entries.map(([key, value]) => [key, withRenewed(value, isPlainObject(after) ? after[key] : undefined, key)]),
  );
}

/** The job may swap the file for a link or a pipe at any moment, so it is the open one that is checked. */
function readCopy(copy: string): string {
  const file = openSync(copy, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stat = fstatSync(file);
    const opened = realPathOrSame(process.platform === 'linux' ? `/proc/self/fd/${file}` : copy);
    return stat.isFile() && stat.size <= LOGIN_BYTES && opened === copy ? readFileSync(file, 'utf8') : '';
  } finally {
    closeSync(file);
  }
}

/** `text` is what both files hold. The returned function ends it, and deletes the copy. */
export function followLogin(copy: string, original: string, text: string): () => void {
  let shared = text;
  function renew(): void {
    try {
      const before = JSON.parse(shared);
      const renewed = JSON.stringify(withRenewed(before, JSON.parse(readCopy(copy))));
      // If the owner's has changed meanwhile, it is the newer login.
      if (renewed === JSON.stringify(before) || readFileSync(original, 'utf8') !== shared) return;
      writeFileAtomic.sync(original, renewed);
      shared = renewed;
    } catch {
      // The copy is gone or is no login, so the owner's stands.
    }
  }
  watchFile(copy, { interval: WATCH_INTERVAL_MS, persistent: false }, renew);
  return () => {
    unwatchFile(copy, renew);
    renew();
    if (realPathOrSame(copy) === copy) rmSync(copy, { recursive: true, force: true });
  };
}

// Runs `bifrost` as root or as an ordinary user, whichever the tests themselves run as.
import { execFileSync, spawnSync } from 'node:child_process';
import { PROGRAM } from './harness.ts';

const NOBODY = ['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups'];
const mapped = (id) => ['unshare', `--map-user=${id}`, `--map-group=${id}`];

export const USERS = ['root', 'an ordinary user'] as const;

/** `program` is for the harness, and `give` makes a folder that user's. */
export function asUser(user: (typeof USERS)[number]) {
  const bifrost = [process.execPath, PROGRAM];
  const through = (words, give = (_folder) => {}) => ({ program: [...words, ...bifrost], give });
  if ((process.getuid() === 0) === (user === 'root')) return through([]);
  if (user === 'root') return through(mapped(0));
  // A checkout in root's home is closed to everybody else.
  if (spawnSync(NOBODY[0], [...NOBODY.slice(1), ...bifrost, '--version']).status !== 0) return through(mapped(1000));
  return through(NOBODY, (folder) => execFileSync('chown', ['-R', '65534:65534', folder]));
}

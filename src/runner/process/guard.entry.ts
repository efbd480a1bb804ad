// Ends a tree at its deadline, or when the runner dies. It is a process of its own, so it acts while the runner cannot.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDue, KILL_LEAD_MS, TERM_LEAD_MS } from './deadline.ts';
import { readRecord } from './orphans.ts';
import { endTree } from './tree.ts';

const POLL_MS = 50;
const [deadlineFile = '', recordFile = ''] = process.argv.slice(2);

let released = false;
const release = new Promise((resolve) => process.stdin.on('close', resolve).resume()).then(() => {
  released = true;
});
process.stdout.on('error', () => {});
// A service manager's TERM goes to all of the runner's processes. The tree needs its guard until it is gone.
process.on('SIGTERM', () => {});
process.stdout.write('ready\n');

// It stays past the deadline, because a runner that was paused may yet start the tree.
for (let last = false; !last; await Promise.race([sleep(POLL_MS), release])) {
  last = released;
  if (!last && !isDue(deadlineFile)) continue;
  if (await endTree(readRecord(recordFile), TERM_LEAD_MS - KILL_LEAD_MS)) process.stdout.write('fired\n');
}
process.exit();

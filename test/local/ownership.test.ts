import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { claimHome, holdersFile } from '../../src/local/ownership.ts';
import { startOf } from '../../src/runner/process/process-table.ts';

function newHome(holders) {
  const home = mkdtempSync(join(tmpdir(), 'bifrost-ownership-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  if (holders) writeFileSync(holdersFile(home), JSON.stringify(holders));
  return home;
}

function idleProcess() {
  const child = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], { stdio: 'ignore' });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

test('of several starts at once on one home, one wins', async () => {
  const home = newHome();
  const claims = await Promise.allSettled([1, 2, 3].map(() => claimHome(home, startOf)));
  expect(claims.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected', 'rejected']);
  await claims.find(({ value }) => value).value.release();
  await expect(claimHome(home, startOf)).resolves.toBeDefined();
});

test('an orphan is ended, and a process that merely has an old pid is left alone', async () => {
  const [orphan, stranger] = [idleProcess(), idleProcess()];
  const reused = { pid: stranger.pid, started: 'long ago' };
  const home = newHome({ owner: reused, children: [reused, { pid: orphan.pid, started: startOf(orphan.pid) }] });
  const exit = once(orphan, 'exit');

  const claim = await claimHome(home, startOf);
  expect(await claim.endOrphans()).toEqual([orphan.pid]);
  expect(await exit).toEqual([null, 'SIGKILL']);
  expect(startOf(stranger.pid)).toBeDefined();
});

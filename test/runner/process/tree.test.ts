import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { startOf } from '../../../src/runner/process/process-table.ts';
import { endTree, followTree } from '../../../src/runner/process/tree.ts';
import { isAlive } from '../../fakes/fake-agents.ts';

test('a followed tree ends a process with no variable, no parent and a group of its own', async () => {
  const script = "console.log(require('child_process').spawn('/bin/sleep', ['600'], { detached: true }).pid)";
  const parent = spawn(process.execPath, ['-e', script], { env: {}, detached: true });
  const stray = Number(String(await once(parent.stdout, 'data')));
  const tree = { id: 'hidden', spawnedAt: Date.now(), leader: { pid: parent.pid, started: startOf(parent.pid) } };
  onTestFinished(followTree(tree));
  await expect.poll(() => tree.known?.size).toBe(2);
  parent.kill();
  await once(parent, 'exit');
  await endTree(tree);
  expect(isAlive(stray)).toBe(false);
});

// What becomes of a tree when its runner is paused or killed.
import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { renewDeadline } from '../../../src/runner/process/deadline.ts';
import { endOrphans, recordFile, writeRecord } from '../../../src/runner/process/orphans.ts';
import { liveProcesses } from '../../../src/runner/process/process-table.ts';
import { isAlive } from '../../fakes/fake-agents.ts';
import { bench } from '../agents/bench.ts';

function loneRunner(request) {
  const program = fileURLToPath(new URL('lone-runner.ts', import.meta.url));
  const runner = execa(process.execPath, ['--import', 'tsx', program, JSON.stringify(request)], { reject: false });
  onTestFinished(async () => {
    runner.kill('SIGKILL');
    await endOrphans(request.stateFolder);
  });
  return { runner, result: async () => JSON.parse((await runner).stdout) };
}

const STUBBORN = '@stubborn\n@child\n@child detached\n@hang';

function farDeadline(root) {
  const file = join(root, 'deadline');
  renewDeadline(file, Date.now() + 600_000);
  return file;
}

test.each([true, false])(
  "a killed runner's tree is ended at the next start (leader alive: %s)",
  async (leaderAlive) => {
    const { request, fakes, stateFolder } = bench();
    const { runner } = loneRunner(request('claude', STUBBORN));
    await expect.poll(fakes.alive).toHaveLength(3);
    runner.kill('SIGKILL');
    await runner;
    if (!leaderAlive) process.kill(fakes.calls()[0].pid, 'SIGKILL');
    await expect.poll(fakes.alive).toHaveLength(leaderAlive ? 3 : 2);
    expect(await endOrphans(stateFolder)).toBe(1);
    expect(fakes.alive()).toEqual([]);
    expect(await endOrphans(stateFolder)).toBe(0);
  },
);

test('a process that was given the recorded pid later is left alone', async () => {
  const { stateFolder } = bench();
  const stranger = spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
  onTestFinished(() => void stranger.kill());
  writeRecord(recordFile(stateFolder, 'old-tree'), { pid: stranger.pid, started: 'another-boot/1' });
  expect(await endOrphans(stateFolder)).toBe(0);
  expect(isAlive(stranger.pid)).toBe(true);
});

test('a portable tree is ended at its deadline while its runner is paused', async () => {
  const { request, fakes, root } = bench();
  const deadlineFile = farDeadline(root);
  const { runner, result } = loneRunner(request('claude', STUBBORN, { deadlineFile }));
  await expect.poll(fakes.alive).toHaveLength(3);
  runner.kill('SIGSTOP');
  renewDeadline(deadlineFile, Date.now() + 1000);
  await expect.poll(fakes.alive).toEqual([]);
  // A renewal that comes too late does not make the turn a failure of the agent's.
  farDeadline(root);
  runner.kill('SIGCONT');
  expect((await result()).result).toBe('stopped');
});

test('a portable tree does not outlive its runner, and neither does its guard', async () => {
  const { request, fakes, root } = bench();
  const { runner } = loneRunner(request('claude', STUBBORN, { deadlineFile: farDeadline(root) }));
  await expect.poll(fakes.alive).toHaveLength(3);
  const children = liveProcesses().filter(({ parent }) => parent === runner.pid);
  runner.kill('SIGKILL');
  await expect.poll(() => [...fakes.alive(), ...children.map(({ pid }) => pid).filter(isAlive)]).toEqual([]);
});

test.runIf(process.platform === 'linux')('a portable tree does not outlive its guard', async () => {
  const { start, root } = bench();
  const deadlineFile = farDeadline(root);
  const turn = start('shell', 'echo working; sleep 600', { deadlineFile });
  await expect.poll(turn.text).toBe('working\n');
  const ours = liveProcesses().filter(({ parent }) => parent === process.pid);
  process.kill(
    ours.find(({ pid }) => readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(deadlineFile)).pid,
    'SIGKILL',
  );
  expect((await turn.result).result).toBe('stopped');
});

test('a portable turn runs within its deadline, and does not start after it', async () => {
  const { run, root, folder } = bench();
  const deadlineFile = farDeadline(root);
  expect(await run('shell', 'echo hi', { deadlineFile })).toMatchObject({ result: 'done', text: 'hi\n' });
  renewDeadline(deadlineFile, Date.now());
  expect((await run('shell', 'touch ran', { deadlineFile })).result).toBe('stopped');
  expect(existsSync(join(folder, 'ran'))).toBe(false);
});

test("a runner's pause is neither running time nor inactivity", async () => {
  const { request } = bench();
  const script = 'kill -STOP $PPID; sleep 4; kill -CONT $PPID; sleep 0.3';
  const { result } = loneRunner(request('shell', script, { timeoutMs: 3000, inactivityMs: 3000 }));
  expect((await result()).result).toBe('done');
});

test('a gigabyte of output does not pile up in memory', async () => {
  const turn = await loneRunner(bench().request('shell', 'head -c 1000000000 /dev/zero; printf end')).result();
  expect(turn).toMatchObject({ result: 'done', lastMessage: expect.stringMatching(/end$/) });
  expect(turn.peakMb).toBeLessThan(400);
});

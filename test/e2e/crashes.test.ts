import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { like, nonBlankLines, numbered, useFleet } from './fleet.ts';

const fleet = useFleet({ BIFROST_HEARTBEAT_SECONDS: '0.5', BIFROST_LEASE_SECONDS: '6' });

test('a killed runner is named, and at its next start ends its orphans and resumes their sessions', async () => {
  const { submit, agents, runner, record, home, name } = await fleet.machine();
  const job = await submit(['@child detached', '@lines 50 a', '@hang', '@lines 50 b']);
  // Asking the plane for the log would flush it, and the point is that only the spool has this output.
  const spooled = join(home, 'runners', name, 'open', `${job.id}.1`, 'output-0.jsonl');
  await expect.poll(() => readFileSync(spooled, 'utf8')).toContain('a50');
  const orphans = agents.alive();
  await runner.kill();

  await fleet.reaches(job, { status: 'running', stale: true });
  expect((await record()).online).toBe(false);
  expect(await fleet.jobs.why(job.id)).toMatchObject({ code: 'stale', summary: like(`${name}, is offline`) });
  expect(agents.alive()).toEqual(orphans);

  await runner.restart();
  const { output } = await fleet.reaches(job, { status: 'done', attempt: 2, stale: false });
  expect(nonBlankLines(output)).toEqual([...numbered('a', 50), ...numbered('b', 50)]);
  expect(agents.calls()[1].resumed).toBe(agents.calls()[0].sessionId);
  expect(agents.alive()).toEqual([]);
});

test('a job whose runner keeps dying fails as runner_lost after maxAttempts', async () => {
  const { submit, agents, runner } = await fleet.machine();
  const job = await submit('@hang', {}, { maxAttempts: 2 });
  for (const starts of [1, 2]) {
    await expect.poll(agents.calls).toHaveLength(starts);
    await runner.kill();
    await runner.restart();
  }
  await fleet.reaches(job, { status: 'failed', errorKind: 'runner_lost', attempt: 2 });
  expect(agents.calls()).toHaveLength(2);
});

test('a job stays with its paused runner, and its late result is accepted', async () => {
  const { submit, agents, runner, write } = await fleet.machine();
  const job = await submit(['@wait go', '@say late']);
  await expect.poll(agents.calls).toHaveLength(1);
  runner.signal('SIGSTOP');
  await fleet.reaches(job, { status: 'running', stale: true });
  write('go');
  runner.signal('SIGCONT');
  await fleet.reaches(job, { status: 'done', attempt: 1, output: like('late') });
  expect(agents.calls()).toHaveLength(1);
});

test.each(['SIGKILL', 'SIGSTOP'])('after %s of its runner, a portable job moves with no overlap', async (signal) => {
  const env = { BIFROST_LABELS: signal };
  const first = await fleet.machine({ env });
  const place = { runner: undefined, labels: [signal], portable: true };
  const job = await first.submit(
    ['@stubborn', '@say half way', '@unless go hang'],
    { cwd: undefined, project: 'app' },
    place,
  );
  await expect.poll(() => fleet.jobs.log(job.id)).toContain('half way');
  const second = await fleet.machine({ env });
  second.write('go');

  first.runner.signal(signal);
  // The move is seen first, so an agent that is alive after it has overlapped.
  await fleet.reaches(job, { runnerName: second.name });
  expect(first.agents.alive()).toEqual([]);
  const done = await fleet.reaches(job, { status: 'done', folder: second.folder });
  expect(second.agents.calls()).toMatchObject([{ stdin: like(/Progress so far\s+half way/) }]);

  await first.runner.restart();
  expect(await fleet.jobs.get(job.id)).toMatchObject({
    status: 'done',
    sessionId: done.sessionId,
    output: done.output,
  });
  expect(first.agents.calls()).toHaveLength(1);
});

test('a second machine of the same name is told so once, and takes over when the first has gone', async () => {
  const first = await fleet.machine();
  const second = await fleet.machine({ env: { BIFROST_RUNNER_NAME: first.name }, online: false });
  await second.runner.printed('BIFROST_RUNNER_NAME');
  await first.runner.stop();
  await fleet.reaches(await second.submit('@say hello', {}, { runner: first.name }), { status: 'done' });
  expect(second.logged(/BIFROST_RUNNER_NAME/)).toHaveLength(1);
});

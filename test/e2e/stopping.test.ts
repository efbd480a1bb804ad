import { expect, test } from 'vitest';
import { CONTINUE_PROMPT } from '../../src/runner/attempt/prompt.ts';
import { like, nonBlankLines, useFleet } from './fleet.ts';

const fleet = useFleet();

test.each([
  ['DELETE', (id) => fleet.jobs.cancel(id), 'cancelled'],
  ['a PATCH to failed', (id) => fleet.jobs.patch(id, { status: 'failed', error: 'Enough.' }), 'failed'],
])('%s ends the whole process tree, and the output so far is kept', async (_, stop, status) => {
  const { submit, agents } = await fleet.machine({ env: { BIFROST_SLOTS: '1' } });
  const job = await submit(['@stubborn', '@child', '@child detached', '@say so far', '@hang']);
  await expect.poll(() => fleet.jobs.log(job.id)).toContain('so far');
  expect(agents.alive()).toHaveLength(3);
  await stop(job.id);
  await fleet.reaches(await submit('true', { backend: 'shell' }), { status: 'done' });
  expect(agents.alive()).toEqual([]);
  await fleet.reaches(job, { status, output: like('so far') });
});

test.each([
  ['timeout', { timeoutSeconds: 4 }],
  ['inactivity', { inactivitySeconds: 4 }],
])('%s stops the agent, names its last activity and leaves it resumable', async (errorKind, limit) => {
  const { submit, agents } = await fleet.machine();
  const job = await submit(['@say thinking it over', '@hang', '@say finished'], limit);
  const { sessionId } = await fleet.reaches(job, {
    status: 'failed',
    errorKind,
    error: like(/Last activity.*thinking it over/),
  });
  expect(agents.alive()).toEqual([]);
  await fleet.reaches(await fleet.jobs.resume(job.id), { status: 'done', output: like('finished') });
  expect(agents.calls()[1].resumed).toBe(sessionId);
});

test('SIGTERM hands jobs back with no attempt spent, and they resume at the next start', async () => {
  const { submit, agents, runner, record } = await fleet.machine();
  const job = await submit(['@say before', '@hang', '@say after']);
  await expect.poll(() => fleet.jobs.log(job.id)).toContain('before');
  expect(await runner.stop()).toMatchObject({ exitCode: 0 });
  expect(agents.alive()).toEqual([]);
  expect(await record()).toMatchObject({ online: false });
  const { sessionId, status } = await fleet.jobs.get(job.id);
  expect(status).toBe('pending');

  await runner.restart();
  const { output } = await fleet.reaches(job, { status: 'done', attempt: 1 });
  expect(nonBlankLines(output)).toEqual(['before', 'after']);
  expect(agents.calls()[1]).toMatchObject({ resumed: sessionId, stdin: like(CONTINUE_PROMPT) });
});

test('an agent that ends without doing the job is named, never silently done', async () => {
  const { submit } = await fleet.machine();
  const [garbled, denied, idle, greedy] = await Promise.all([
    submit(['@stdout Please accept the terms first', '@exit 0']),
    submit('@denied npm publish'),
    submit('@quiet'),
    submit('@say fine', { permissions: 'full' }),
  ]);
  await fleet.reaches(garbled, { status: 'failed', error: like('Please accept the terms first') });
  await fleet.reaches(denied, { status: 'failed', errorKind: 'permission', warnings: [like('BIFROST_ALLOW')] });
  await fleet.reaches(idle, { status: 'done', warnings: [expect.any(String)] });
  await fleet.reaches(greedy, { status: 'done', warnings: [like('BIFROST_PERMISSIONS=full')] });
});

import { env } from 'cloudflare:workers';
import { expect, test } from 'vitest';
import { LOOK_PATH } from '../../src/protocol/look.ts';
import { meterD1, readMeter } from './meter.ts';
import { call, HOUR, JOBS, ok, pass, submit, useEmptyPlane } from './plane.ts';
import { ScriptedRunner } from './scripted-runner.ts';

useEmptyPlane();
meterD1(env.DB);

const diff = ({ id }) => call('GET', `${JOBS}/${id}/diff`);
const answer = (runner, { id }, seen) => ok('POST', LOOK_PATH, { runner, jobId: id, seen });

async function working(capabilities = ['session', 'worktree', 'look']) {
  const runner = await ScriptedRunner.started('laptop', { capabilities });
  const job = await submit({ payload: { worktree: true } });
  await runner.poll();
  await runner.report(job, { folder: '/trees/one' });
  return { runner, job };
}

test("a look is pushed to the job's runner, whose answer alone counts, and it writes nothing to D1", async () => {
  const { runner, job } = await working();
  await runner.connect();
  readMeter();
  const asked = diff(job);
  await expect
    .poll(() => runner.pushes.flatMap(({ looks = [] }) => looks))
    .toMatchObject([{ jobId: job.id, folder: '/trees/one', inWorktree: true }]);
  await answer('another', job, { patch: '+forged\n' });
  await answer('laptop', job, { patch: '+so far\n' });
  expect((await asked).body).toBe('+so far\n');
  expect(readMeter().rowsWritten).toBe(0);
});

test('a runner that polls finds the look in its reply, and can say why there is no diff', async () => {
  const { runner, job } = await working();
  const asked = diff(job);
  await expect.poll(async () => (await runner.exchange()).looks).toHaveLength(1);
  await answer('laptop', job, { problem: 'The disk is gone.' });
  expect(await asked).toMatchObject({ status: 404, body: { detail: expect.stringContaining('The disk is gone.') } });
  expect((await runner.exchange()).looks).toBeUndefined();
});

test('with an older or an offline runner, the stored diff is given and says so', async () => {
  const { runner, job } = await working(['session', 'worktree']);
  expect((await diff(job)).body.detail).toContain('laptop is too old');
  await runner.report(job, { outcome: { result: 'handed_back', error: 'Restarting', patch: '+stored\n' } });
  await runner.poll();
  expect((await diff(job)).body).toMatch(/^\+stored\n# This is the diff as it was last stored\. .* too old.*\n$/);
  await pass(HOUR);
  expect((await diff(job)).body).toMatch(/^\+stored\n# .* last stored\. Its runner laptop is offline\.\n$/);
});

import { expect, test } from 'vitest';
import { like, useFleet } from './fleet.ts';

// With no trial in sight, only the change to .env can release the hold.
const fleet = useFleet({ BIFROST_BACKOFF_SECONDS: '600' });

test('a bad key fails one job and holds the rest, which go on when .env has a new one', async () => {
  const { submit, write, agents } = await fleet.machine({ dotEnv: 'GEMINI_API_KEY=made-up-old-key' });
  const gemini = { backend: 'gemini' };
  const first = await submit('@fail auth', gemini);
  await fleet.reaches(first, { status: 'failed', errorKind: 'auth', error: like('GEMINI_API_KEY') });
  const held = [await submit('@say one', gemini), await submit('@say two', gemini)];
  expect(await fleet.jobs.why(held[0].id)).toMatchObject({ code: 'held' });

  write('.env', 'GEMINI_API_KEY=made-up-new-key');
  for (const job of held) await fleet.reaches(job, { status: 'done', attempt: 1 });
  const keys = agents.calls().map(({ env }) => env.GEMINI_API_KEY);
  expect(keys).toEqual(['made-up-old-key', 'made-up-new-key', 'made-up-new-key']);
});

test('a trial that fails puts its job back with no attempt spent', async () => {
  const { submit, write, record } = await fleet.machine();
  await fleet.reaches(await submit('@fail billing'), { status: 'failed', errorKind: 'billing' });
  const trial = await submit(['@once fail billing', '@say paid']);
  write('.env', 'ANTHROPIC_API_KEY=made-up-first-key');
  await expect.poll(record).toMatchObject({ holds: [{ kind: 'billing', strikes: 1, trialJobId: null }] });
  await fleet.reaches(trial, { status: 'pending' });
  write('.env', 'ANTHROPIC_API_KEY=made-up-second-key');
  await fleet.reaches(trial, { status: 'done', attempt: 1 });
});

test("an agent that edits .env widens nothing, even after a restart, and the job's warnings say so", async () => {
  const { submit, runner, record } = await fleet.machine();
  const job = await submit('@write .env BIFROST_PERMISSIONS=full', { permissions: 'edit' });
  await fleet.reaches(job, { status: 'done', warnings: [like(/BIFROST_PERMISSIONS changed in .*put back/)] });
  await runner.restart();
  expect(await record()).toMatchObject({ permissions: 'edit' });
});

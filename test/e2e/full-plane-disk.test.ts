import { rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createClient } from '../../src/client/client.ts';
import { ownSandbox } from '../cli/sandbox.ts';
import { canMount, onDisk, until } from './harness.ts';

const session = (prompt) => ({ type: 'session', payload: { prompt } });

test.skipIf(!canMount())('a plane on a full disk says so, keeps what it acknowledged, and recovers', async () => {
  const sandbox = ownSandbox();
  const env = { BIFROST_HOME: sandbox.newFolder('disk'), BIFROST_TOKEN: 'made-up-token' };
  const plane = sandbox.start(['serve'], { env, program: onDisk('size=8m') });
  await plane.printed('Admin token');
  const { jobs } = createClient({ url: /Listening +(\S+)/.exec(plane.output())[1], token: env.BIFROST_TOKEN });
  const before = await jobs.submit(session('Before'));

  const ballast = `/proc/${plane.pid}/root${env.BIFROST_HOME}/ballast`;
  expect(() => writeFileSync(ballast, Buffer.alloc(9_000_000))).toThrow(/ENOSPC/);
  for (const prompt of ['Short', 'x'.repeat(900_000)]) {
    await expect(jobs.submit(session(prompt))).rejects.toMatchObject({ document: { status: 507 } });
  }

  rmSync(ballast);
  const after = await until('a job to be taken', () => jobs.submit(session('After')).catch(() => undefined));
  expect((await jobs.page()).jobs.map(({ id }) => id)).toEqual([after.id, before.id]);
});

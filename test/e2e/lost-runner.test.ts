import { expect, test } from 'vitest';
import { like, useFleet } from './fleet.ts';

const fleet = useFleet({ BIFROST_HEARTBEAT_SECONDS: '0.5', BIFROST_LOST_SECONDS: '4' });

test('a job whose runner stays away fails as runner_lost, and its agent is ended if the runner returns', async () => {
  const { submit, agents, runner } = await fleet.machine();
  const job = await submit(['@say so far', '@hang']);
  await fleet.reaches(job, { sessionId: expect.any(String) });
  runner.signal('SIGSTOP');
  await fleet.reaches(job, { status: 'failed', errorKind: 'runner_lost', error: like('bifrost resume') });
  runner.signal('SIGCONT');
  await expect.poll(agents.alive).toEqual([]);
  expect(await fleet.jobs.get(job.id)).toMatchObject({ status: 'failed', errorKind: 'runner_lost' });
});

import { expect, test } from 'vitest';
import { useFleet } from './fleet.ts';

const fleet = useFleet({ BIFROST_HEARTBEAT_SECONDS: '1' });

test('pings keep an idle runner online, and one that froze is online again once it thaws', async () => {
  const { runner, record, submit } = await fleet.machine();
  const lastHeard = async () => Date.parse((await record()).lastHeartbeatAt);
  const first = await lastHeard();
  await expect.poll(lastHeard).toBeGreaterThan(first + 4000);
  expect((await record()).online).toBe(true);

  runner.signal('SIGSTOP');
  await expect.poll(record).toMatchObject({ online: false });
  const job = await submit('@say Awake');
  runner.signal('SIGCONT');
  await fleet.reaches(job, { status: 'done' });
});

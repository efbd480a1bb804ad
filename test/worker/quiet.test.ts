// The runtime stamps a ping with the real time, which these tests do not follow. e2e/quiet.test.ts has real pings.
import { runInDurableObject } from 'cloudflare:test';
import { env } from 'cloudflare:workers';
import { expect, test, vi } from 'vitest';
import { meterD1, readMeter } from './meter.ts';
import {
  coordinator,
  evictCoordinator,
  HOUR,
  heartbeat,
  inMs,
  pass,
  runnerNamed,
  runSql,
  SECOND,
  show,
  submit,
  useEmptyPlane,
} from './plane.ts';
import { ScriptedRunner, text } from './scripted-runner.ts';

useEmptyPlane();
meterD1(env.DB);

const PINGS = { pings: true };

async function quietRunner() {
  const runner = new ScriptedRunner();
  expect(await runner.connect(PINGS)).toMatchObject({ quietSeconds: 1800 });
  return runner;
}

const keepPinging = () =>
  runInDurableObject(coordinator(), (_, state) => {
    vi.spyOn(state, 'getWebSocketAutoResponseTimestamp').mockImplementation(() => new Date());
  });

const storedHeartbeat = async (name = 'laptop') =>
  (await runSql(['SELECT last_heartbeat_at AS at FROM runners WHERE name = ?', name]))[0][0].at;

test('only a runner that pings on a socket may be quiet', async () => {
  expect((await new ScriptedRunner('polling').exchange(PINGS)).quietSeconds).toBeUndefined();
  expect((await new ScriptedRunner('released').connect()).quietSeconds).toBeUndefined();
});

test("a quiet runner's heartbeat writes nothing and is shown, and one by curl is stored", async () => {
  const runner = await quietRunner();
  await pass(60 * SECOND);
  readMeter();
  await runner.exchangeOnSocket(PINGS);
  expect(readMeter().queries).toBe(0);
  expect((await runnerNamed('laptop')).lastHeartbeatAt).toBe(inMs(0));

  await heartbeat({ runner: 'script' });
  await pass(SECOND);
  await heartbeat({ runner: 'script' });
  expect(await storedHeartbeat('script')).toBe(Date.now());
});

test('pings keep it online, and D1 is asked nothing', async () => {
  await quietRunner();
  await keepPinging();
  readMeter();
  await pass(HOUR / 4);
  expect(readMeter().queries).toBe(0);
  expect(await runnerNamed('laptop')).toMatchObject({ online: true, lastHeartbeatAt: inMs(0) });
});

test('it is offline three heartbeats after it was last heard, and its socket is closed', async () => {
  const runner = await quietRunner();
  await pass(60 * SECOND);
  await runner.exchangeOnSocket(PINGS);
  const heardAt = Date.now();
  await pass(90 * SECOND - 1);
  expect((await runnerNamed('laptop')).online).toBe(true);
  await pass(1);
  expect((await runnerNamed('laptop')).online).toBe(false);
  expect(await storedHeartbeat()).toBe(heardAt);
  await runner.closed;
});

test('the end of its socket stores its last heartbeat', async () => {
  const runner = await quietRunner();
  await pass(60 * SECOND);
  await runner.exchangeOnSocket(PINGS);
  const heardAt = Date.now();
  runner.socket.close(1000);
  await expect.poll(storedHeartbeat).toBe(heardAt);
});

test('heartbeats that a restart of the coordinator has lost do not count as silence', async () => {
  const runner = await quietRunner();
  await pass(89 * SECOND);
  await runner.exchangeOnSocket(PINGS);
  await evictCoordinator();
  await coordinator().tick();
  await pass(89 * SECOND);
  expect((await runnerNamed('laptop')).online).toBe(true);
  await pass(2 * SECOND);
  expect((await runnerNamed('laptop')).online).toBe(false);
});

test("the heartbeat that renews a portable job's lease is stored", async () => {
  const runner = await quietRunner();
  await submit({ portable: true });
  await pass(10 * SECOND);
  await runner.exchangeOnSocket(PINGS);
  expect(await storedHeartbeat()).toBe(Date.now());
});

test('a push that it does not answer is followed by another', async () => {
  const runner = await quietRunner();
  await keepPinging();
  await submit();
  await pass(90 * SECOND);
  await expect.poll(() => runner.pushes).toMatchObject([{ start: [{ lease: 1 }] }, { type: 'push' }]);
});

test('it is told when work falls due, so that its machine stays awake', async () => {
  const runner = await quietRunner();
  const dueAt = Date.now() + HOUR;
  await submit({ scheduledAt: inMs(HOUR) });
  await expect.poll(() => runner.forecast?.nextWorkAt).toBe(dueAt);
  expect(runner.pushes).toEqual([]);
});

test("whoever reads a running job's record gets the output that its runner has held for long", async () => {
  const runner = await quietRunner();
  const job = await submit();
  await pass(16 * SECOND);
  const record = show(job);
  await expect.poll(() => runner.pushes.at(-1)?.flush).toEqual([job.id]);
  await runner.exchangeOnSocket({ ...PINGS, reports: [{ jobId: job.id, lease: 1, chunks: [text(1)] }] });
  expect((await record).output).toBe('line 1\n');
});

import { expect, onTestFinished, test } from 'vitest';
import { like, nonBlankLines, numbered, useFleet } from './fleet.ts';
import { startProxy } from './proxy.ts';

const fleet = useFleet({ BIFROST_HEARTBEAT_SECONDS: '1' });

async function behindProxy(faults = {}) {
  const proxy = Object.assign(await startProxy(fleet.plane.url), faults);
  onTestFinished(proxy.close);
  return { proxy, ...(await fleet.machine({ env: { BIFROST_URL: proxy.url } })) };
}

/** Collects the job's text as a viewer gets it. */
function view({ id }) {
  const viewer = { text: '' };
  viewer.ended = (async () => {
    for await (const { event, data } of fleet.jobs.stream(id)) {
      if (event === 'output' && data.type === 'text') viewer.text += data.text;
    }
  })();
  return viewer;
}

test('agents work on through a kill -9 of the plane, and no output or retry is lost', async () => {
  const { submit, write, agents, logged } = await fleet.machine();
  const job = await submit(['@lines 100 a', '@wait go', '@lines 100 b']);
  const viewer = view(job);
  await expect.poll(() => viewer.text).toContain('a100');
  const limited = await submit(['@say before', '@limit 4', '@say after'], { backend: 'gemini', exclusive: false });
  await expect
    .poll(() => fleet.jobs.history(limited.id))
    .toContainEqual(expect.objectContaining({ type: 'rate_limited' }));

  const { host, workerd } = fleet.plane.planePids();
  for (const pid of [workerd, host, fleet.plane.pid]) process.kill(pid, 'SIGKILL');
  await expect.poll(() => logged(/Cannot reach the plane/)).toHaveLength(1);
  write('go');
  await expect.poll(() => logged(/ended here: done/)).not.toEqual([]);
  await fleet.plane.restart();

  const whole = [...numbered('a', 100), ...numbered('b', 100)];
  expect(nonBlankLines((await fleet.reaches(job, { status: 'done', attempt: 1 })).output)).toEqual(whole);
  await viewer.ended;
  expect(nonBlankLines(viewer.text)).toEqual(whole);
  await fleet.reaches(limited, { status: 'done', attempt: 1, output: like('after') });
  expect(agents.calls()).toHaveLength(3);
});

test('with no WebSocket, polling starts, shows and stops a job', async () => {
  const { submit, agents, proxy } = await behindProxy({ allowsSockets: false });
  const job = await submit(['@say polled', '@hang']);
  const viewer = view(job);
  await expect.poll(() => viewer.text).toContain('polled');
  await fleet.jobs.cancel(job.id);
  await expect.poll(agents.alive).toEqual([]);
  proxy.allowsSockets = true;
  await expect.poll(proxy.openSockets).toBe(1);
});

test('a half-open socket is replaced, and the job that was pushed into it runs once', async () => {
  const { submit, agents, proxy } = await behindProxy();
  await expect.poll(proxy.openSockets).toBe(1);
  proxy.silenceSockets();
  await fleet.reaches(await submit('@say heard'), { status: 'done', attempt: 1 });
  await expect.poll(proxy.openSockets).toBe(1);
  expect(agents.calls()).toHaveLength(1);
});

test('when messages are lost and repeated, each job runs once and its output is whole', async () => {
  const { submit, agents, proxy } = await behindProxy();
  let count = 0;
  proxy.fate = () => (++count % 11 === 0 ? 'drop' : count % 2 ? 'duplicate' : 'deliver');
  const jobs = await Promise.all([1, 2, 3, 4].map(() => submit(['@lines 20 a', '@sleep 100', '@lines 20 b'])));
  for (const job of jobs) {
    const { output } = await fleet.reaches(job, { status: 'done', attempt: 1 });
    expect(nonBlankLines(output)).toEqual([...numbered('a', 20), ...numbered('b', 20)]);
  }
  expect(agents.calls()).toHaveLength(jobs.length);
});

test('a flood of output during an outage keeps its head and its tail', async () => {
  const { submit, write, proxy, logged } = await behindProxy();
  const script = 'echo first; until [ -e go ]; do sleep 0.05; done; yes 0123456789 | head -n 3000000; echo last';
  const job = await submit(script, { backend: 'shell' });
  await expect.poll(() => logged(/started/)).toHaveLength(1);
  proxy.isDown = true;
  proxy.cutSockets();
  write('go');
  await expect.poll(() => logged(/ended here: done/)).toHaveLength(1);
  proxy.isDown = false;
  await fleet.reaches(job, { status: 'done' });
  const log = await fleet.jobs.log(job.id);
  expect([log.slice(0, 6), log.slice(-5)]).toEqual(['first\n', 'last\n']);
  expect(log.length).toBeLessThan(10_500_000);
});

test('a wrong URL is named with its fix, and a wrong token ends the runner with one line', async () => {
  const lost = await fleet.machine({ env: { BIFROST_URL: `${fleet.plane.url}/jobs` }, online: false });
  await expect.poll(() => lost.logged(/BIFROST_URL/)).toHaveLength(1);
  const env = { BIFROST_URL: fleet.plane.url, BIFROST_TOKEN: 'not-the-right-token' };
  const { exitCode, stderr } = await fleet.sandbox.bifrost(['runner'], { env });
  expect(exitCode).not.toBe(0);
  expect(nonBlankLines(stderr)).toEqual([like(/refused the token.*BIFROST_TOKEN/)]);
});

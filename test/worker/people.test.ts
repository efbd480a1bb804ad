import { expect, test } from 'vitest';
import { act, answerLanding, change, errand, landingRunner, makeChange } from './changes/scripted-changes.ts';
import {
  call,
  HOUR,
  history,
  JOBS,
  ok,
  pass,
  patch,
  runSql,
  session,
  show,
  submit,
  tokenFor,
  useEmptyPlane,
} from './plane.ts';
import { REQUEST, RUNS, runHost, ScriptedProcess } from './runs/scripted-process.ts';
import { ScriptedRunner } from './scripted-runner.ts';

useEmptyPlane();

const person = async (name) => ({ token: await tokenFor('client', name) });
const whoDidWhat = async (job) => (await history(job)).map(({ type, by }) => [type, by]);

test('each event names the person who caused it, and a runner that holds the admin token is nobody', async () => {
  const [ada, bob] = [await person('ada'), await person('bob')];
  const job = await ok('POST', JOBS, session(), ada);
  await ok('POST', `${JOBS}/${job.id}/edit`, { priority: 3 }, bob);
  await (await ScriptedRunner.started()).failWith(job, 'agent');
  const retry = await ok('POST', `${JOBS}/${job.id}/retry`, {}, bob);
  await ok('DELETE', `${JOBS}/${retry.id}`, undefined, ada);

  expect([job.createdBy, retry.createdBy]).toEqual(['ada', 'bob']);
  expect(await whoDidWhat(job)).toEqual([
    ['prompt', 'ada'],
    ['queued', 'bob'],
    ['start', undefined],
    ['completion', undefined],
  ]);
  expect((await whoDidWhat(retry)).filter(([, by]) => by)).toEqual([
    ['prompt', 'bob'],
    ['completion', 'ada'],
  ]);
});

test("an operator's PATCH has a person, and a script's claim and report have none", async () => {
  const [overruled, scripted] = [await submit(), await submit()];
  await patch(overruled, { status: 'failed' });
  const { leaseToken } = (await patch(scripted, { status: 'running' })).body;
  await patch(scripted, { status: 'done', leaseToken });
  expect((await whoDidWhat(overruled)).at(-1)).toEqual(['completion', 'admin']);
  expect((await whoDidWhat(scripted)).map(([, by]) => by)).toEqual(['admin', undefined, undefined]);
});

test('requests of several people that share a commit each keep their own name', async () => {
  const names = ['ada', 'bob', 'cy'];
  const people = await Promise.all(names.map(person));
  const jobs = await Promise.all(Array.from({ length: 12 }, () => submit()));
  await Promise.all(jobs.map(({ id }, place) => ok('DELETE', `${JOBS}/${id}`, undefined, people[place % 3])));
  for (const [place, job] of jobs.entries()) expect((await history(job)).at(-1).by).toBe(names[place % 3]);
});

test("the list can be narrowed to one person's jobs", async () => {
  const job = await ok('POST', JOBS, session(), await person('Åsa B.'));
  await submit();
  const { jobs } = await ok('GET', `${JOBS}?${new URLSearchParams({ createdBy: 'Åsa B.' })}`);
  expect(jobs).toMatchObject([{ id: job.id, createdBy: 'Åsa B.' }]);
});

test("a schedule's job and a run's belong to whoever made those, and an approval to whoever gave it", async () => {
  const [ada, bob] = [await person('ada'), await person('bob')];
  await ok('POST', '/api/schedules', { name: 'hourly', cron: '0 * * * *', job: session() }, ada);
  await pass(HOUR);
  expect((await ok('GET', JOBS)).jobs).toMatchObject([{ createdBy: 'ada' }]);

  const run = new ScriptedProcess((await ok('POST', RUNS, REQUEST, ada)).runId, await runHost());
  await run.load();
  await run.ask('ship');
  await run.post('ship', { status: 'ok' }, bob);
  await ok('POST', `${run.path}/rebuild`);
  expect((await run.task('fix')).createdBy).toBe('ada');
  const { events } = await run.show('/events');
  expect(events.flatMap(({ type, by }) => (by ? [[type, by]] : []))).toEqual([
    ['RUN_CREATED', 'ada'],
    ['EFFECT_RESOLVED', 'bob'],
  ]);
});

test('a landing and its mending belong to whoever asked to land, and a discard has its person too', async () => {
  const [ada, runner] = [await person('ada'), await landingRunner()];
  const [landed, conflicting, dropped] = [await makeChange(runner), await makeChange(runner), await makeChange(runner)];
  for (const job of [landed, conflicting]) await act(job, 'land', {}, ada);
  await act(dropped, 'discard', {}, ada);
  const { job } = await answerLanding(runner, { [conflicting.id]: { result: 'conflict', message: 'a.txt' } });
  expect([job.createdBy, (await show(await errand(runner, 'mending'))).createdBy]).toEqual(['ada', 'ada']);
  expect(await change(landed)).toMatchObject({ state: 'landed', by: 'ada' });
  expect(await change(dropped)).toMatchObject({ state: 'discarded', by: 'ada' });
});

test('usage is split by person, and the parts add up to the whole', async () => {
  const runner = await ScriptedRunner.started();
  const spend = async (who, costUsd) => {
    const job = await ok('POST', JOBS, session(), who);
    await runner.exchange();
    const usage = { inputTokens: 10, outputTokens: 2, cachedTokens: 1, costUsd };
    await runner.finish(job, { outcome: { result: 'done', usage } });
  };
  await spend(undefined, 4);
  await runSql(['UPDATE daily_usage SET people = NULL']);
  const [ada, bob] = [await person('ada.l@example.com'), await person('__proto__')];
  for (const [who, cost] of [
    [ada, null],
    [bob, null],
    [ada, 0.5],
    [ada, 1],
  ])
    await spend(who, cost);

  const { usage, people } = await ok('GET', '/api/usage');
  expect(usage).toMatchObject([{ leases: 5, inputTokens: 50, costUsd: 5.5, unpriced: 2 }]);
  expect(people).toMatchObject([
    { createdBy: 'ada.l@example.com', leases: 3, inputTokens: 30, costUsd: 1.5, unpriced: 1 },
    { createdBy: '__proto__', leases: 1, inputTokens: 10, costUsd: null, unpriced: 1 },
    { createdBy: null, leases: 1, inputTokens: 10, costUsd: 4, unpriced: 0 },
  ]);
});

test.each([[{ issue: 7, none: null, text: 'a\u0000"b' }], [[1, 2]], ['12'], [0], [false]])(
  'the metadata %j is kept, by retries and follow-ups too',
  async (metadata) => {
    const job = await submit({ metadata });
    await ok('DELETE', `${JOBS}/${job.id}`);
    for (const action of ['retry', 'resume']) await ok('POST', `${JOBS}/${job.id}/${action}`, {});
    expect((await ok('GET', JOBS)).jobs.map((each) => each.metadata)).toEqual([metadata, metadata, metadata]);
  },
);

test('metadata is null unless given, and is refused past 4 KB', async () => {
  expect((await submit()).metadata).toBeNull();
  await submit({ metadata: 'é'.repeat(2047) });
  const { status, body } = await call('POST', JOBS, session({ metadata: 'é'.repeat(2048) }));
  expect([status, body.detail]).toEqual([
    400,
    expect.stringContaining('metadata is 4098 bytes as JSON, and the limit is 4096'),
  ]);
});

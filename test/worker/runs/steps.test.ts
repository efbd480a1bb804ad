import { expect, test } from 'vitest';
import { call, MINUTE, ok, pass, show, useEmptyPlane } from '../plane.ts';
import { text } from '../scripted-runner.ts';
import { REQUEST, RUNS, runHost, ScriptedProcess } from './scripted-process.ts';

useEmptyPlane();

const like = (pattern) => expect.stringMatching(pattern);
const schema = { type: 'object', required: ['score'], properties: { score: { type: 'number' } } };
const answer = (run, job, lastMessage) =>
  run.runner.report(job, { sessionId: 'session-1', outcome: { result: 'done', lastMessage } });

test('a waiting run names its task, breakpoint or timer, and the command that releases it', async () => {
  const run = await ScriptedProcess.loaded();
  const asks = {
    task: () => run.task('task'),
    breakpoint: () => run.ask('breakpoint'),
    sleep: () => run.say({ type: 'sleep', key: 'sleep', ms: MINUTE }),
  };
  for (const [kind, ask] of Object.entries(asks)) {
    await ask();
    const { state, why, waitingOn } = await run.show();
    expect({ state, why, waitingOn }).toMatchObject({
      state: 'waiting',
      why: { code: kind, summary: like(`"${kind}"`) },
      waitingOn: [{ kind }],
    });
    const [, id, effectId, status] = /bifrost task:post (\w+) (\w+) --status (\w+)/.exec(why.fix);
    await ok('POST', `${RUNS}/${id}/tasks/${effectId}/result`, { status });
    expect(await run.show()).toMatchObject({ state: 'running', waitingOn: [] });
  }
});

test('a task that no runner can take is named before one that is running', async () => {
  const run = await ScriptedProcess.loaded();
  await run.task('fine');
  await run.task('lost', { job: { type: 'session', payload: { prompt: 'Fix it', cwd: '/elsewhere' } } });
  expect(await run.show('/why')).toMatchObject({ code: 'task_stuck', fix: like(/bifrost root add \/elsewhere/) });
});

test.each([
  ['no_runner', undefined, /bifrost runner/],
  ['no_capability', { capabilities: ['session'] }, /Upgrade/],
  ['no_root', { roots: [{ name: 'other', path: '/other' }] }, /bifrost root add \/work\/app$/],
  ['no_shell', { backends: ['claude'] }, /BIFROST_SHELL=1/],
])('a run that no runner can take says %s, with the fix', async (code, profile, fix) => {
  const run = await ScriptedProcess.created(profile && (await runHost('laptop', profile)));
  if (profile) expect(await run.exchange()).toBeUndefined();
  expect(await run.show()).toMatchObject({ state: 'waiting', why: { code, fix: like(fix) } });
});

test('a run whose runner is away says so, and stays with it', async () => {
  const run = await ScriptedProcess.loaded();
  await pass(10 * MINUTE);
  expect(await new ScriptedProcess(run.id, await runHost('attic')).exchange()).toBeUndefined();
  expect(await run.show('/why')).toMatchObject({
    code: 'runner_offline',
    runner: 'laptop',
    fix: like(/bifrost runner/),
  });
});

test('an agent that misses the schema is asked again in its session, and fenced JSON counts', async () => {
  const run = await ScriptedProcess.loaded();
  const first = await run.task('a', { schema });
  expect(first.payload.prompt).toContain(JSON.stringify(schema));
  await answer(run, first, '{"score": "high"}');
  const { job: second } = await run.step('a');
  expect(second).toMatchObject({
    parentId: first.id,
    runId: run.id,
    payload: { resumeSessionId: 'session-1', prompt: like(/#\/score/) },
  });
  await answer(run, second, 'Here:\n```json\n{"score": 7}\n```');
  expect(await run.step('a')).toMatchObject({ status: 'completed', attempt: 2, result: { value: { score: 7 } } });
  expect(await run.show('/verify')).toMatchObject({ ok: true });
});

test("an autopilot task's result is what comes before its promise", async () => {
  const run = await ScriptedProcess.loaded();
  const job = await run.task('a', { schema, job: { type: 'autopilot', payload: { prompt: 'Fix it' } } });
  await answer(run, job, '{"score": 7}\n<promise>0123abcd</promise>\n');
  expect(await run.step('a')).toMatchObject({ status: 'completed', attempt: 1, result: { value: { score: 7 } } });
});

test('an agent whose answer was cut is told that it is too long', async () => {
  const run = await ScriptedProcess.loaded();
  await answer(run, await run.task('a', { schema }), JSON.stringify({ score: 7, notes: 'x'.repeat(40_000) }));
  expect((await run.step('a')).job.payload.prompt).toContain('It is over the limit of 40000 characters.');
});

test('a format is not checked, so no answer can stall the plane on one', async () => {
  const run = await ScriptedProcess.loaded();
  const job = await run.task('a', { schema: { type: 'string', format: 'url' } });
  await answer(run, job, JSON.stringify(`http://${'a'.repeat(60)} `));
  expect(await run.step('a')).toMatchObject({ status: 'completed' });
});

test('a task that is done without the result that it declared has failed', async () => {
  const run = await ScriptedProcess.loaded();
  await answer(run, await run.task('agent', { schema, retries: 0 }), undefined);
  const job = { type: 'workflow', payload: { backend: 'shell', command: 'true' } };
  await run.runner.finish(await run.task('shell', { schema, job }), { chunks: [text(1, 'ok')] });
  expect((await run.show('/tasks')).tasks).toMatchObject([
    { status: 'failed', error: like(/misses the task's schema\. It is empty/) },
    { status: 'failed', error: like(/It is not JSON: "ok"/) },
  ]);
});

test.each([
  [{ job: { type: 'sesion', payload: {} } }, /Did you mean "session"/],
  [{ job: { type: 'session', payload: { prompt: 'x' }, after: ['other'] } }, /takes no after/],
  [{ job: { type: 'session', payload: { prompt: 'x', backend: 'codex' } } }, /failed \(spawn\)/],
  [{ schema: { items: { pattern: '(a+)+$' } } }, /cannot have pattern/],
])('a task that cannot run fails at once: %j', async (request, error) => {
  const run = await ScriptedProcess.loaded(await runHost('laptop', { backends: ['claude', 'shell'] }));
  await run.task('a', request);
  expect(run.order.events.at(-1)).toMatchObject({ type: 'EFFECT_RESOLVED', data: { error: like(error) } });
});

test('posting a result twice is harmless, and a different one is refused', async () => {
  const run = await ScriptedProcess.loaded();
  await run.task('a', { schema });
  const post = async (result) => (await run.post('a', result)).status;
  expect(await post({ status: 'ok', value: 'wrong' })).toBe(400);
  const good = { status: 'ok', value: { score: 1 } };
  expect(await Promise.all([post(good), post(good)])).toEqual([200, 200]);
  expect(await post({ status: 'error' })).toBe(409);
  expect((await run.types()).filter((type) => type === 'EFFECT_RESOLVED')).toHaveLength(1);
});

test.each([{ status: 'error' }, { status: 'ok', value: { approved: false } }])(
  'the rejection %j fails the run and stops its jobs, whatever its process says next',
  async (rejection) => {
    const run = await ScriptedProcess.loaded();
    const job = await run.task('a');
    await run.ask('ship');
    await run.post('ship', rejection);
    await run.say({ type: 'completed', output: 'shipped' });
    expect((await run.post('ship', { status: 'ok' })).status).toBe(409);
    expect(await run.show()).toMatchObject({ state: 'failed', output: null });
    expect(await show(job)).toMatchObject({ status: 'cancelled' });
  },
);

test('the other tasks of a failed run finish, and iterating reopens only the failures', async () => {
  const run = await ScriptedProcess.loaded(await runHost('laptop', { slots: 3 }));
  const job = { type: 'research', payload: { topic: 'x' } };
  const [a, b, c] = [await run.task('a', { job }), await run.task('b', { job }), await run.task('c', { job })];
  await run.runner.failWith(a, 'agent');
  await run.say({ type: 'failed', error: 'a failed', effectIds: [(await run.step('a')).effectId] });
  await run.runner.failWith(b, 'agent');
  await run.runner.finish(c);
  await ok('POST', `${run.path}/iterate`);
  const { events } = await run.show('/events?order=desc&limit=1');
  expect(events[0].data.reopened.map(({ key }) => key).sort()).toEqual(['a', 'b']);
});

test('creating a run twice with one Idempotency-Key makes one, and lists go page by page', async () => {
  const create = (body, key) => call('POST', RUNS, body, { headers: { 'idempotency-key': key } });
  const created = await Promise.all(['one', 'one', 'two', 'three'].map((key) => create(REQUEST, key)));
  expect((await create({ ...REQUEST, processId: 'other' }, 'one')).status).toBe(422);
  const first = await ok('GET', `${RUNS}?limit=2`);
  const second = await ok('GET', `${RUNS}?limit=2&cursor=${first.nextCursor}`);
  expect([...first.runs, ...second.runs].map(({ runId }) => runId).sort()).toEqual(
    created
      .slice(1)
      .map(({ body }) => body.runId)
      .sort(),
  );
  expect(second.nextCursor).toBeNull();
});

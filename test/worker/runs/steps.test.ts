import { expect, test, vi } from 'vitest';
import { Engine } from '../../../src/worker/engine/coordinator.ts';
import { call, HOUR, MINUTE, ok, outage, pass, show, useEmptyPlane, why } from '../plane.ts';
import { text } from '../scripted-runner.ts';
import { REQUEST, RUNS, runHost, ScriptedProcess } from './scripted-process.ts';

useEmptyPlane();

const like = (pattern) => expect.stringMatching(pattern);
const schema = { type: 'object', required: ['score'], properties: { score: { type: 'number' } } };

/** Ends the job with this message, and waits for the verdict on it. */
async function answer(run, job, lastMessage) {
  await run.runner.report(job, { sessionId: 'session-1', outcome: { result: 'done', lastMessage } });
  await expect.poll(async () => (await run.show()).waitingOn.map(({ jobId }) => jobId)).not.toContain(job.id);
  await run.runner.poll();
}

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

test.each([{ runsDir: '/work/app/.a5c/runs' }, { tasks: { worktree: true } }])(
  'a run with %j passes over a runner that is too old for that',
  async (more) => {
    const { runId } = await ok('POST', RUNS, { ...REQUEST, ...more });
    const older = new ScriptedProcess(runId, await runHost('older', { capabilities: ['session', 'worktree', 'runs'] }));
    expect(await older.exchange()).toBeUndefined();
    expect(await older.show('/why')).toMatchObject({ code: 'no_capability', fix: like(/Upgrade/) });
    expect(await new ScriptedProcess(runId, await runHost()).exchange()).toMatchObject({ runId });
  },
);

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
  expect((await run.step('a')).attempts).toMatchObject([
    { jobId: first.id, error: like(/misses the schema/) },
    { jobId: second.id, error: null, resolvedAt: expect.any(String) },
  ]);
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

test('a recursive union is checked without entering its wrong branches', async () => {
  const run = await ScriptedProcess.loaded();
  const branch = (kind) => ({ properties: { children: { items: { $ref: '#' } }, kind: { const: kind } } });
  const tree = (depth) => ({ kind: 'd', children: depth > 0 ? [tree(depth - 1)] : [] });
  await answer(run, await run.task('a', { schema: { anyOf: [...'abcd'].map(branch) } }), JSON.stringify(tree(15)));
  expect(await run.step('a')).toMatchObject({ status: 'completed' });
});

test('a schema that takes too long fails its task at once, and refuses a posted value', async () => {
  const run = await ScriptedProcess.loaded();
  const twice = (n) => ({ allOf: Array(2).fill({ $ref: `#/$defs/${n + 1}` }) });
  const $defs = { ...Array.from({ length: 50 }, (_, n) => twice(n)), 50: {} };
  const job = await run.task('a', { schema: { $ref: '#/$defs/0', $defs } });
  expect((await run.post('a', { status: 'ok', value: 1 })).body.detail).toMatch(/took too long/);
  await answer(run, job, '1');
  expect(await run.step('a')).toMatchObject({ status: 'failed', attempt: 1, error: like(/took too long/) });
});

test.each([
  [{ enum: [{ format: 'png' }] }, { format: 'png' }, 'completed'],
  [{ enum: [{ format: 'png' }] }, {}, 'failed'],
  [
    { const: { pattern: '*.ts' }, default: { pattern: '*' }, examples: [{ pattern: '*' }] },
    { pattern: '*.ts' },
    'completed',
  ],
  [{ properties: { patternProperties: {}, format: { type: 'string' } } }, { format: 1 }, 'failed'],
])('data in the schema %j is no keyword: %j is %s', async (schema, value, status) => {
  const run = await ScriptedProcess.loaded();
  await answer(run, await run.task('a', { schema, retries: 0 }), JSON.stringify(value));
  expect(await run.step('a')).toMatchObject({ status });
});

test('a check whose verdict was lost is begun again', async () => {
  const run = await ScriptedProcess.loaded();
  const job = await run.task('a', { schema });
  const compute = vi.spyOn(Engine.prototype, 'compute').mockImplementationOnce(() => scheduler.wait(HOUR));
  await run.runner.report(job, { outcome: { result: 'done', lastMessage: '{"score": 7}' } });
  expect(await run.show()).toMatchObject({ pendingSteps: 1, needsPerson: false });
  expect(await run.show('/verify')).toMatchObject({ ok: true });
  await expect.poll(() => compute).toHaveBeenCalled();
  await outage(MINUTE);
  await expect.poll(() => run.step('a')).toMatchObject({ status: 'completed', result: { value: { score: 7 } } });
});

test('each pending step has its own state and reason, and a list counts steps but no log lines', async () => {
  const run = await ScriptedProcess.loaded(await runHost('laptop', { slots: 1 }));
  const job = { type: 'research', payload: { topic: 'x' } };
  await run.runner.finish(await run.task('good', { job }));
  await run.runner.failWith(await run.task('bad', { job }), 'agent');
  await run.say({ type: 'log', key: 'note', message: 'Half way' });
  for (const key of ['busy', 'queued']) await run.task(key, { job });
  const stepCounts = { completed: 1, failed: 1, pending: 2, cancelled: 0 };
  expect((await ok('GET', RUNS)).runs).toMatchObject([{ state: 'waiting', needsPerson: false, stepCounts }]);

  await run.task('stuck', { job: { ...job, labels: ['gpu'] } });
  expect((await run.show('/tasks?status=pending')).tasks).toMatchObject([
    { jobStatus: 'running', needsPerson: false },
    { jobStatus: 'pending', needsPerson: false, why: { summary: like(/free slot/) } },
    { jobStatus: 'pending', needsPerson: true, why: { fix: like(/BIFROST_LABELS=gpu/) } },
  ]);
  expect((await ok('GET', RUNS)).runs).toMatchObject([{ needsPerson: true, why: { code: 'task_stuck' } }]);
});

test("a failed task's advice moves its run, and a script is not called an agent", async () => {
  const run = await ScriptedProcess.loaded();
  const job = await run.task('a', { job: { type: 'workflow', payload: { backend: 'shell', command: 'false' } } });
  await run.runner.failWith(job, 'agent', {
    error: `It exited with 1. Then: bifrost retry ${job.id.slice(0, 8)} --model MODEL`,
  });
  const iterate = `bifrost run:iterate ${run.id.slice(0, 8)}`;
  expect((await run.step('a')).error).toContain(`failed (script): It exited with 1. Then: ${iterate}`);
  expect((await why(job)).fix).toContain(iterate);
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
  [{ schema: { properties: { enum: { pattern: ['(a+)+$'] } } } }, /cannot have pattern/],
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

test.each([
  [{ status: 'error', error: 'Too long' }, { feedback: 'Too long' }],
  [{ status: 'ok', value: { approved: false, response: 'No' } }, { response: 'No' }],
])('the rejection %j goes to a process that asked for it, and its run goes on', async (rejection, value) => {
  const run = await ScriptedProcess.loaded();
  const job = await run.task('a');
  await run.say({ type: 'breakpoint', key: 'ship', question: 'Ship it?', returnsRejection: true });
  await run.post('ship', rejection);
  await call('POST', `${run.path}/iterate`);
  expect(await run.step('ship')).toMatchObject({ status: 'failed', attempt: 1, result: { value } });
  expect(await run.show()).toMatchObject({ state: 'waiting' });
  expect(await show(job)).toMatchObject({ status: 'running' });
});

test('a run’s defaults fill what its tasks leave open, and no task gets out of its sandbox', async () => {
  const tasks = { backend: 'codex', model: 'gpt-5', budget: { tokens: 5000 }, sandbox: true, worktree: true };
  const run = new ScriptedProcess((await ok('POST', RUNS, { ...REQUEST, tasks })).runId, await runHost());
  await run.load();
  const payloadOf = async (key, payload) => (await run.task(key, { job: { type: 'workflow', payload } })).payload;
  const shared = { sandbox: true, worktree: { branch: `bifrost/release-${run.id.slice(0, 8)}` } };
  expect(await payloadOf('plain', { prompt: 'x' })).toMatchObject({ ...tasks, ...shared });
  const other = await payloadOf('other', { prompt: 'x', backend: 'claude', sandbox: false });
  expect(other).toMatchObject({ backend: 'claude', ...shared });
  expect(other).not.toHaveProperty('model');
  const shell = { backend: 'shell', command: 'true' };
  expect(await payloadOf('shell', shell)).toEqual({ ...shell, ...shared, cwd: '/work/app' });
});

const only = (...hosts) => ({ hosts });

test.each([
  [false, true, true],
  [true, only('a.test'), only('a.test')],
  [{}, only(), only()],
  [only('a.test'), true, only('a.test')],
  [only('a.test'), false, only('a.test')],
  [only('a.test'), only(), only()],
  [only('*.a.test', 'b.test'), only('www.a.test:443', 'c.test'), only('www.a.test:443')],
])('with the sandbox %j for a run and %j for its task, the task has %j', async (forAll, sandbox, expected) => {
  const { runId } = await ok('POST', RUNS, { ...REQUEST, tasks: { sandbox: forAll } });
  const run = new ScriptedProcess(runId, await runHost());
  await run.load();
  const job = await run.task('a', { job: { type: 'workflow', payload: { prompt: 'x', sandbox } } });
  expect(job.payload.sandbox).toEqual(expected);
});

test.each([
  [{ backend: 'shell' }, /tasks\.backend is for agent tasks/],
  [{ worktree: { land: true } }, /cannot have land or pr/],
  [{ prompt: 'x' }, /no field "prompt"/],
])('the defaults %j are refused', async (tasks, detail) => {
  expect(await call('POST', RUNS, { ...REQUEST, tasks })).toMatchObject({
    status: 400,
    body: { detail: like(detail) },
  });
});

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

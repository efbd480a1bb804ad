import { expect, test } from 'vitest';
import { call, JOBS, ok, show, submit, useEmptyPlane, why } from './plane.ts';
import { ScriptedRunner, text } from './scripted-runner.ts';

useEmptyPlane();

test('a follow-up is a new job in the same session, runner and folder', async () => {
  const parent = await ok('POST', JOBS, { type: 'research', payload: { topic: 'Queues', depth: 'deep' } });
  const runner = await ScriptedRunner.started();
  await runner.finish(parent, { sessionId: 's-1', folder: '/app', chunks: [text(1, 'A report')] });
  const before = await show(parent);

  const { status, body } = await call('POST', `${JOBS}/${parent.id}/resume`, { prompt: 'And stacks?' });
  expect([status, body]).toMatchObject([
    201,
    { parentId: parent.id, type: 'research', title: 'And stacks?', runner: 'laptop' },
  ]);
  expect(await new ScriptedRunner('desk').poll()).toEqual([]);
  expect((await runner.exchange()).start).toMatchObject([
    {
      jobId: body.id,
      sessionId: 's-1',
      folder: '/app',
      payload: { prompt: 'And stacks?' },
      parent: { task: 'Queues', output: 'A report' },
    },
  ]);
  expect(await show(parent)).toEqual(before);
});

test('a follow-up to a research job can ask for more than reading', async () => {
  const parent = await ok('POST', JOBS, { type: 'research', payload: { topic: 'Queues', depth: 'deep' } });
  await (await ScriptedRunner.started()).finish(parent, { sessionId: 's-1' });
  const followUp = await ok('POST', `${JOBS}/${parent.id}/resume`, { prompt: 'Build it', permissions: 'edit' });
  expect(followUp).toMatchObject({ type: 'session', payload: { permissions: 'edit', resumeSessionId: 's-1' } });
  expect(followUp.payload).not.toHaveProperty('depth');
});

test('a retry is a new job in a new session, on another model if asked', async () => {
  const parent = await submit({ priority: 3, payload: { model: 'opsu' } });
  const runner = await ScriptedRunner.started();
  await runner.failWith(parent, 'model', {}, { sessionId: 's-1' });
  expect((await why(parent)).fix).toContain(`bifrost retry ${parent.id.slice(0, 8)} --model`);
  const retry = (body, options) => ok('POST', `${JOBS}/${parent.id}/retry`, body, options);
  expect(await retry({ model: 'opus' })).toMatchObject({
    parentId: parent.id,
    model: 'opus',
    priority: 3,
    sessionId: null,
  });
  expect(await retry({ backend: 'gemini' })).toMatchObject({ backend: 'gemini', model: 'gemini-3.1-pro-preview' });
  const once = { headers: { 'idempotency-key': 'k' } };
  expect((await retry({}, once)).id).toBe((await retry({}, once)).id);
});

test('a request to resume a limited job that is sent again is answered again, and starts no follow-up', async () => {
  const job = await submit();
  const runner = await ScriptedRunner.started();
  await runner.failWith(job, 'rate_limit');
  const resume = (body) => call('POST', `${JOBS}/${job.id}/resume`, body, { headers: { 'idempotency-key': 'k' } });
  const same = { status: 200, body: { id: job.id } };
  expect(await Promise.all([resume(), resume()])).toMatchObject([same, same]);
  await runner.poll();
  await runner.finish(job);
  expect(await resume()).toMatchObject(same);
  expect((await resume({ prompt: 'More' })).status).toBe(422);
  expect((await ok('GET', JOBS)).jobs).toHaveLength(1);
});

test('a job that has not ended, or has no session to have, says what to do instead', async () => {
  const [waiting, shell] = [await submit(), await submit({ payload: { backend: 'shell' } })];
  await ok('DELETE', `/jobs/${shell.id}`);
  for (const [path, advice] of [
    [`${waiting.id}/resume`, 'rate_limited or has ended'],
    [`${waiting.id}/retry`, 'bifrost cancel'],
    [`${shell.id}/resume`, 'bifrost retry'],
  ]) {
    expect(await call('POST', `${JOBS}/${path}`)).toMatchObject({
      status: 409,
      body: { detail: expect.stringContaining(advice) },
    });
  }
});

test('a retry can work in another folder, unless it is a follow-up, whose session is in its own', async () => {
  const job = await submit({ payload: { project: 'shop', cwd: 'api' } });
  await (await ScriptedRunner.started()).finish(job, { sessionId: 's-1' });
  const { payload } = await ok('POST', `${JOBS}/${job.id}/retry`, { cwd: '/srv/app' });
  expect([payload.cwd, payload.project]).toEqual(['/srv/app', undefined]);

  const followUp = await ok('POST', `${JOBS}/${job.id}/resume`, {});
  await ok('DELETE', `${JOBS}/${followUp.id}`);
  const { body } = await call('POST', `${JOBS}/${followUp.id}/retry`, { cwd: '/srv/app' });
  expect(body.errors).toMatchObject([{ field: 'cwd' }]);
});

test('permissions for a job that only waits out a limit are refused, and not dropped', async () => {
  const job = await submit();
  await (await ScriptedRunner.started()).failWith(job, 'rate_limit');
  const { body } = await call('POST', `${JOBS}/${job.id}/resume`, { permissions: 'full' });
  expect(body).toMatchObject({ code: 'not_resumable', detail: expect.stringContaining('permissions') });
});

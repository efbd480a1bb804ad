import { expect, test } from 'vitest';
import { call, JOBS, ok, session, show, submit, useEmptyPlane } from './plane.ts';
import { ScriptedRunner } from './scripted-runner.ts';

useEmptyPlane();

const on = (backend, more = {}) => ({ payload: { prompt: 'Go', backend, ...more } });

async function runnerWith(...backends) {
  const runner = new ScriptedRunner('laptop', { backends });
  await runner.exchange();
  return runner;
}

test('a job names an added agent in any letter case, and goes to the runner that has it', async () => {
  const runner = await runnerWith('claude', 'opencode');
  const job = await submit(on(' OpenCode '));
  expect(job).toMatchObject({ backend: 'opencode', model: null });
  await runner.exchange();
  expect(await show(job)).toMatchObject({ status: 'running', runnerName: 'laptop' });
});

test('a job that names none gets an added agent only where no runner has a built-in one', async () => {
  await runnerWith('opencode', 'codex');
  expect((await submit()).backend).toBe('codex');
  await runnerWith('opencode', 'shell');
  expect((await submit()).backend).toBe('opencode');
});

test('a name that no runner has is refused wherever it is given, with those that there are', async () => {
  await runnerWith('claude', 'opencode');
  const ended = await submit({ scheduledAt: '2999-01-01T00:00:00Z' });
  await ok('DELETE', `${JOBS}/${ended.id}`);
  const job = session(on('opncode'));
  for (const [field, method, path, body] of [
    ['payload.backend', 'POST', JOBS, job],
    ['[1].payload.backend', 'POST', JOBS, [session(), job]],
    ['payload.fallback[0].backend', 'POST', JOBS, session(on('claude', { fallback: [{ backend: 'opncode' }] }))],
    ['backend', 'POST', `${JOBS}/${ended.id}/retry`, { backend: 'opncode' }],
    ['backend', 'POST', '/api/runners/laptop/release', { backend: 'opncode' }],
    ['job.payload.backend', 'POST', '/api/schedules', { name: 'nightly', cron: '@daily', job }],
    ['defaultBackend', 'PATCH', '/api/settings', { defaultBackend: 'opncode' }],
  ]) {
    const { status, body: refusal } = await call(method, path, body);
    expect([status, refusal.errors?.[0].field]).toEqual([400, field]);
    expect(refusal.detail).toContain('Did you mean "opencode"? Allowed: claude, gemini, codex, shell, opencode.');
  }
  expect((await ok('GET', JOBS)).jobs).toHaveLength(1);
});

test.each(['cluade', 'shel', 'constructor', '../x', '', 7])('no runner can declare the backend %j', async (name) => {
  const { status, body } = await call('POST', `${JOBS}?heartbeat=1`, { backends: [name] });
  expect([status, body.detail]).toEqual([400, expect.stringContaining('Allowed: claude, gemini, codex, shell')]);
});

test("a script gets an added agent's job only if it declares that agent", async () => {
  await ok('POST', `${JOBS}?heartbeat=1`, { runner: 'mine', backends: ['goose'] });
  await ok('POST', `${JOBS}?heartbeat=1`, { runner: 'plain' });
  const { id } = await submit(on('goose'));
  const claim = (runner) => call('PATCH', `${JOBS}/${id}`, { status: 'running', runner });
  expect((await claim('plain')).body.code).toBe('not_eligible');
  expect((await claim('mine')).status).toBe(200);
});

test('a job whose agent is removed while it waits fails with the fix', async () => {
  await ok('PATCH', '/api/settings', { paused: true });
  await runnerWith('opencode');
  const job = await submit(on('opencode'));
  await runnerWith('claude');
  expect(await show(job)).toMatchObject({ status: 'failed', error: expect.stringContaining('agent add opencode') });
});

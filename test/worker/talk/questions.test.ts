import { expect, test } from 'vitest';
import {
  call,
  evictCoordinator,
  HOUR,
  history,
  JOBS,
  MINUTE,
  ok,
  pass,
  patch,
  show,
  statusOf,
  submit,
  tokenFor,
  useEmptyPlane,
  why,
} from '../plane.ts';
import { ScriptedRunner } from '../scripted-runner.ts';
import { answer, inbox, keyed, PARKED, parkedOn, permission, question, say, startedOn } from './talking.ts';

useEmptyPlane();

const ALLOW = { questionId: 'q1', allow: true };

test('an answer is pushed to a running job and ordered until it is taken, and a second one changes nothing', async () => {
  const runner = new ScriptedRunner();
  await runner.connect();
  const job = await startedOn(runner);
  await runner.report(job, { question: permission('q1') });
  expect(await show(job)).toMatchObject({ status: 'running', question: permission('q1') });
  expect(await why(job)).toMatchObject({ code: 'question', fix: expect.stringContaining('bifrost answer') });
  expect((await answer(job, { ...ALLOW, questionId: 'q0' })).status).toBe(409);

  const as = { token: await tokenFor('client', 'ada') };
  const first = await answer(job, { questionId: 'q1', allow: false, text: 'Use the script' }, as);
  expect(first).toMatchObject({ status: 200, body: { question: null, answered: [job.id] } });
  expect((await answer(job, ALLOW)).status).toBe(409);
  const talk = [{ answer: { question: permission('q1'), allow: false, text: 'Use the script', by: 'ada' } }];
  await expect.poll(() => runner.pushes.at(-1).talk).toMatchObject(talk);
  await evictCoordinator();
  expect((await runner.report(job, { question: permission('q1') })).talk).toMatchObject(talk);
  expect((await runner.report(job, { question: null })).talk).toBeUndefined();
  expect((await history(job)).slice(2)).toMatchObject([
    { type: 'question', text: permission().text },
    { type: 'answer', text: 'Denied: Use the script', by: 'ada' },
  ]);
});

test('a late copy of a report does not open its question again', async () => {
  const runner = await ScriptedRunner.started();
  const job = await startedOn(runner);
  const asking = runner.message({ reports: [{ jobId: job.id, lease: 1, question: permission('q1') }] });
  await runner.exchange(asking);
  await answer(job, ALLOW);
  await runner.report(job, { question: null });
  await runner.exchange(asking);
  expect((await show(job)).question).toBeNull();
});

test('of two answers at once one counts, and one that is sent again under its key is not refused', async () => {
  const job = await parkedOn(await ScriptedRunner.started(), permission('q1'));
  const keys = ['a', 'b'];
  const statuses = (await Promise.all(keys.map((key) => answer(job, ALLOW, keyed(key))))).map(({ status }) => status);
  expect(statuses.toSorted()).toEqual([200, 409]);
  expect((await answer(job, ALLOW, keyed(keys[statuses.indexOf(200)]))).status).toBe(200);
  expect((await history(job)).filter(({ type }) => type === 'answer')).toHaveLength(1);
});

test('an answer that does not fit its question is refused', async () => {
  const runner = await ScriptedRunner.started();
  const [asksLeave, asksWhich] = [await parkedOn(runner, permission('q1')), await parkedOn(runner, question('q1'))];
  expect((await answer(asksLeave, { questionId: 'q1', text: 'yes' })).body.errors).toMatchObject([{ field: 'allow' }]);
  expect((await answer(asksWhich, { ...ALLOW, text: ' ' })).body.errors).toMatchObject([{ field: 'text' }]);
  expect(await inbox()).toHaveLength(2);
});

test('a parked job frees its slot, outlasts every timer, and goes on in its session on its own runner', async () => {
  const runner = await ScriptedRunner.started('laptop', { slots: 1 });
  const job = await parkedOn(runner, question('q1'), { maxAttempts: 1 });
  await runner.finish(await startedOn(runner));
  await say(job, 'While you wait');
  await pass(72 * HOUR);
  await evictCoordinator();
  expect(await show(job)).toMatchObject({ status: 'scheduled', retryAt: null, question: question('q1') });
  expect((await call('POST', `${JOBS}/${job.id}/resume`, {})).body.detail).toContain('bifrost answer');

  await answer(job, { questionId: 'q1', text: 'Tabs' });
  expect((await ScriptedRunner.started('other')).held.size).toBe(0);
  await pass(11 * HOUR);
  expect((await runner.exchange()).start).toMatchObject([
    { attempt: 1, sessionId: 'session-1', talk: { answer: { allow: true, text: 'Tabs' }, messages: [{ seq: 1 }] } },
  ]);
});

test('once it has its answer, a job waits for a lost runner as long as any other', async () => {
  const job = await parkedOn(await ScriptedRunner.started(), permission('q1'));
  await pass(72 * HOUR);
  await answer(job, ALLOW);
  await pass(12 * HOUR + MINUTE);
  expect(await show(job)).toMatchObject({ status: 'failed', errorKind: 'runner_lost' });
});

test.each([
  ['its runner crashes', (runner, job) => runner.report(job, { outcome: { result: 'crashed' } })],
  ['its runner shuts down', (runner, job) => runner.report(job, { outcome: { result: 'handed_back' } })],
  ['its runner falls silent', () => pass(13 * HOUR)],
])('a job whose question is open is parked when %s', async (_, happen) => {
  const runner = await ScriptedRunner.started();
  const job = await startedOn(runner, { maxAttempts: 1 });
  await runner.report(job, { question: permission('q1') });
  await happen(runner, job);
  expect(await show(job)).toMatchObject({ status: 'scheduled', attempt: 1, question: { id: 'q1' } });
});

test('a crash that an answer has overtaken costs no attempt, and the next one does', async () => {
  const runner = await ScriptedRunner.started();
  const job = await startedOn(runner, { maxAttempts: 1 });
  await runner.report(job, { question: permission('q1') });
  await answer(job, ALLOW);
  const crash = () => runner.report(job, { outcome: { result: 'crashed' } });
  expect((await crash()).start).toMatchObject([{ attempt: 1, talk: { answer: { allow: true } } }]);
  await crash();
  expect(await show(job)).toMatchObject({ status: 'failed', errorKind: 'runner_lost' });
});

test('an answer that crosses the parking, or meets a limit, is kept until it is taken', async () => {
  const runner = await ScriptedRunner.started();
  const job = await startedOn(runner);
  await runner.report(job, { question: permission('q1') });
  await answer(job, { ...ALLOW, scope: 'job' });
  const given = [{ talk: { answer: { allow: true, scope: 'job' } } }];
  expect((await runner.report(job, { question: permission('q1'), outcome: PARKED })).start).toMatchObject(given);
  await runner.failWith(job, 'rate_limit');
  await pass(MINUTE);
  expect((await runner.exchange()).start).toMatchObject(given);
  await runner.finish(job, { question: null });
  expect(await statusOf(job)).toBe('done');
});

test('a question closes with its job, and when an operator moves the job on', async () => {
  const runner = await ScriptedRunner.started();
  const jobs = [await parkedOn(runner, permission('q1')), await parkedOn(runner, permission('q1'))];
  await ok('DELETE', `${JOBS}/${jobs[0].id}`);
  await patch(jobs[1], { status: 'pending' });
  for (const job of jobs) expect((await answer(job, ALLOW)).status).toBe(409);
  expect(await inbox()).toEqual([]);
});

test('the same request from several jobs is one item, and one answer settles it and no other', async () => {
  const runner = await ScriptedRunner.started();
  const text = 'printf "\0\ud83d é"';
  const [first, parked] = [
    await parkedOn(runner, permission('q1', text)),
    await parkedOn(runner, permission('q2', text)),
  ];
  const other = await parkedOn(runner, permission('q3', 'rm -rf .'));
  const running = await startedOn(runner);
  await runner.report(running, { question: permission('q4', text) });
  const same = [first.id, parked.id, running.id];
  expect((await inbox()).map(({ jobs }) => jobs.map(({ id }) => id))).toEqual([same, [other.id]]);

  expect((await answer(first, { ...ALLOW, all: true })).body.answered).toEqual(same);
  expect(await inbox()).toMatchObject([{ kind: 'permission', id: other.id, text: 'rm -rf .' }]);
  expect((await runner.exchange()).talk.map(({ answer }) => answer.question.id).sort()).toEqual(['q1', 'q4']);
});

test('the setting ask is the default of new agent jobs', async () => {
  const asks = async (payload) => (await submit({ payload })).payload.ask;
  expect(await asks()).toBeUndefined();
  await ok('PATCH', '/api/settings', { ask: true });
  expect([await asks(), await asks({ ask: false }), await asks({ backend: 'shell' })]).toEqual([
    true,
    false,
    undefined,
  ]);
});

async function deniedOn(profile, payload) {
  const runner = await ScriptedRunner.started('laptop', profile);
  const job = await startedOn(runner, { payload });
  await runner.failWith(job, 'permission', {}, { sessionId: 'session-1', work: { denied: ['sed'] } });
  const allow = (more) => call('POST', `${JOBS}/${job.id}/resume`, { allow: ['sed'], ...more });
  return { runner, job, allow };
}

test('a job that was denied a command goes on in its session with that allowed too', async () => {
  const { runner, job, allow } = await deniedOn({}, { allow: ['npm test'] });
  expect((await why(job)).fix).toMatch(/bifrost resume \w+ --allow$/);
  expect(await inbox()).toMatchObject([{ kind: 'failure', errorKind: 'permission', resumable: true, denied: ['sed'] }]);
  await allow();
  expect((await runner.exchange()).start).toMatchObject([
    { sessionId: 'session-1', payload: { allow: ['npm test', 'sed'], prompt: expect.stringContaining('sed') } },
  ]);
  expect(await inbox()).toEqual([]);
});

test.each([
  [{ backends: ['claude'] }, {}, 'BIFROST_SHELL=1'],
  [{ permissions: 'read' }, {}, 'BIFROST_PERMISSIONS=edit'],
  [{ capabilities: ['session'] }, {}, 'upgrade Bifrost'],
  [{}, { permissions: 'read' }, 'Give permissions edit'],
])('allowing is refused with the fix on the runner %j for the job %j', async (profile, payload, fix) => {
  const { allow } = await deniedOn(profile, payload);
  expect((await allow()).body.detail).toContain(fix);
  expect(await inbox()).toHaveLength(1);
});

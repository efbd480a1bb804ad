import { expect, test } from 'vitest';
import { TALK_LIMITS } from '../../../src/protocol/talk.ts';
import {
  claim,
  evictCoordinator,
  history,
  JOBS,
  ok,
  patch,
  show,
  submit,
  tokenFor,
  useEmptyPlane,
  why,
} from '../plane.ts';
import { ScriptedRunner } from '../scripted-runner.ts';
import { keyed, messages, say, startedOn } from './talking.ts';

useEmptyPlane();

const RELEASED = { capabilities: ['session', 'worktree'] };

test('a message is pushed at once, ordered until it is heard, and kept with its sender and its delivery', async () => {
  const runner = new ScriptedRunner();
  await runner.connect();
  const job = await startedOn(runner);
  const sent = await say(job, 'Use tabs', { token: await tokenFor('client', 'ada') });
  expect(sent).toMatchObject({ status: 202, body: { seq: 1, text: 'Use tabs', by: 'ada', deliveredAt: null } });
  const talk = [{ jobId: job.id, lease: 1, messages: [sent.body] }];
  await expect.poll(() => runner.pushes.at(-1).talk).toEqual(talk);
  await evictCoordinator();
  expect((await runner.exchange()).talk).toEqual(talk);

  expect((await runner.report(job, { heard: 1 })).talk).toBeUndefined();
  await runner.finish(job, { heard: 1 });
  expect(await messages(job)).toEqual([{ ...sent.body, deliveredAt: expect.any(String) }]);
  expect((await history(job)).slice(2)).toMatchObject([
    { type: 'message', text: 'Use tabs', by: 'ada' },
    { type: 'delivered', data: { messages: [1] } },
    { type: 'completion', status: 'done' },
  ]);
  expect(await say(job, 'Too late')).toMatchObject({ status: 409, body: { detail: expect.stringMatching(/resume/) } });
});

test('a message that crosses the end of its job makes the job go on in the same session, at no attempt', async () => {
  const runner = await ScriptedRunner.started();
  const job = await startedOn(runner);
  await say(job, 'One more thing');
  const { start } = await runner.finish(job, { sessionId: 'session-1' });
  expect(start).toMatchObject([{ lease: 2, attempt: 1, sessionId: 'session-1', talk: { messages: [{ seq: 1 }] } }]);
  await runner.finish(job, { heard: 1 });
  expect(await show(job)).toMatchObject({ status: 'done', warnings: [] });
});

test('a runner that never passes a message on fails the job, and does not run it for ever', async () => {
  const runner = await ScriptedRunner.started();
  const job = await startedOn(runner);
  await say(job, 'Hello');
  await runner.finish(job);
  await runner.finish(job);
  expect(await show(job)).toMatchObject({ status: 'failed', error: expect.stringContaining('message 1') });
});

test('a fallback is told all messages, since its session is new', async () => {
  const runner = await ScriptedRunner.started();
  const job = await startedOn(runner, { payload: { fallback: [{ backend: 'codex' }] } });
  await say(job, 'First');
  await say(job, 'Second');
  const { start } = await runner.failWith(job, 'rate_limit', {}, { heard: 1 });
  expect(start).toMatchObject([
    { backend: 'codex', talk: { messages: [{ deliveredAt: expect.any(String) }, { deliveredAt: null }] } },
  ]);
});

test.each(['resume', 'retry'])('what a cancelled job has not read is told, and goes to its %s', async (action) => {
  const runner = await ScriptedRunner.started();
  const job = await startedOn(runner);
  await say(job, 'Read');
  await runner.report(job, { heard: 1 });
  await say(job, 'Unread');
  expect((await ok('DELETE', `${JOBS}/${job.id}`)).warnings).toEqual([
    expect.stringContaining('1 message undelivered'),
  ]);
  const next = await ok('POST', `${JOBS}/${job.id}/${action}`, {});
  expect(await messages(next)).toMatchObject([{ seq: 1, text: 'Unread', deliveredAt: null }]);
});

test('a message that a stopped agent did read is not handed on, and the warning goes', async () => {
  const runner = await ScriptedRunner.started();
  const job = await startedOn(runner);
  await say(job, 'Read at the last moment');
  await ok('DELETE', `${JOBS}/${job.id}`);
  await runner.report(job, { heard: 1, outcome: { result: 'handed_back' } });
  expect((await show(job)).warnings).toEqual([]);
  expect(await messages(await ok('POST', `${JOBS}/${job.id}/resume`, {}))).toEqual([]);
});

test('a waiting job with a message goes only to a runner that can pass it on', async () => {
  const job = await submit();
  await say(job, 'Before you start');
  const old = await ScriptedRunner.started('old', RELEASED);
  expect(old.held.size).toBe(0);
  expect(await why(job)).toMatchObject({ code: 'no_capability', summary: expect.stringContaining('messages') });
  expect((await ScriptedRunner.started('new')).held.get(job.id).talk.messages).toMatchObject([{ seq: 1 }]);
});

test('a message that nobody could read is refused, with the reason', async () => {
  const onOld = await startedOn(await ScriptedRunner.started('old', RELEASED));
  const shell = await submit({ payload: { backend: 'shell' } });
  expect(await say(onOld, 'Hello')).toMatchObject({ status: 409, body: { detail: expect.stringMatching(/Upgrade/) } });
  expect(await say(shell, 'Hello')).toMatchObject({ status: 409, body: { detail: expect.stringMatching(/no agent/) } });
  expect([await messages(onOld), await messages(shell)]).toEqual([[], []]);
});

test('a script reads messages and says what it has passed on, and what it has not is told', async () => {
  const as = { token: await tokenFor('runner', 'script') };
  const job = await claim(await submit(), 'script');
  await say(job, 'First');
  await say(job, 'Second');
  expect((await ok('GET', `${JOBS}/${job.id}/messages`, undefined, as)).messages).toHaveLength(2);
  const { body } = await patch(job, { status: 'done', heard: 1 }, as);
  expect(body).toMatchObject({ status: 'done', warnings: [expect.stringContaining('1 message undelivered')] });
});

test('a message that is sent again under its key is one message, even side by side and after the end', async () => {
  const job = await submit();
  const both = await Promise.all([say(job, 'Once', keyed('k')), say(job, 'Once', keyed('k'))]);
  await ok('DELETE', `${JOBS}/${job.id}`);
  for (const sent of [...both, await say(job, 'Once', keyed('k'))]) {
    expect(sent).toMatchObject({ status: 202, body: { seq: 1 } });
  }
  expect(await messages(job)).toHaveLength(1);
});

test('past a limit a message is refused, and the limit is named', async () => {
  const [many, heavy] = [await submit(), await submit()];
  const refusal = async (job, text) => (await say(job, text)).body.detail;
  expect(await refusal(many, ' \n')).toBe('text is empty.');
  expect(await refusal(many, 'x'.repeat(TALK_LIMITS.messageChars + 1))).toContain('at most 16000 characters');
  await Promise.all(Array.from({ length: TALK_LIMITS.messages }, (_, n) => say(many, `Number ${n}`)));
  expect(await refusal(many, 'One more')).toContain('100 messages');
  for (let n = 0; n < 4; n++) await say(heavy, '語'.repeat(TALK_LIMITS.messageChars));
  expect(await refusal(heavy, '語'.repeat(TALK_LIMITS.messageChars))).toContain('200000 bytes');
  expect([(await messages(many)).at(-1).seq, (await messages(heavy)).length]).toEqual([100, 4]);
});

import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CONTINUE_PROMPT } from '../../src/runner/attempt/prompt.ts';
import { like, nonBlankLines, useFleet } from './fleet.ts';
import { PROGRAM } from './harness.ts';

const fleet = useFleet({ BIFROST_BACKOFF_SECONDS: '0.2' });

const minutesUntil = (instant) => (Date.parse(instant) - Date.now()) / 60_000;

test.each(['claude', 'gemini'])('after a limit, %s resumes the same session and spends no attempt', async (backend) => {
  const { submit, agents } = await fleet.machine();
  const job = await submit(['@say before', '@limit 1', '@say after'], { backend });
  const done = await fleet.reaches(job, { status: 'done', attempt: 1 });
  const [first, second] = agents.calls();
  expect(second).toMatchObject({ resumed: first.sessionId, cwd: first.cwd, stdin: like(CONTINUE_PROMPT) });
  expect(nonBlankLines(done.output)).toEqual(['before', 'after']);
});

test('a limit frees the slot and cools its backend alone, until somebody retries now', async () => {
  const { submit, agents } = await fleet.machine({ env: { BIFROST_SLOTS: '1' } });
  const limited = await submit(['@limit 3600', '@say resumed'], { exclusive: false });
  const { retryAt } = await fleet.reaches(limited, { status: 'rate_limited', errorKind: 'rate_limit' });
  expect(minutesUntil(retryAt) / 60).toBeCloseTo(1, 1);
  const waiting = await submit('@say waited');
  await fleet.reaches(await submit('@say elsewhere', { backend: 'codex' }), { status: 'done' });
  expect(await fleet.jobs.why(waiting.id)).toMatchObject({ code: 'cooldown' });

  await fleet.jobs.resume(limited.id);
  await fleet.reaches(limited, { status: 'done', output: like('resumed') });
  await fleet.reaches(waiting, { status: 'done' });
  expect(
    agents
      .calls()
      .map(({ stdin }) => stdin.trim())
      .slice(2),
  ).toEqual([CONTINUE_PROMPT, '@say waited']);
});

test('Gemini is sent again a prompt that met the limit before any reply', async () => {
  const { submit, agents } = await fleet.machine();
  const first = await fleet.reaches(await submit('@say hello', { backend: 'gemini' }), { status: 'done' });
  const prompt = '@once limit 1\n@say heard';
  await fleet.reaches(await fleet.jobs.resume(first.id, { prompt }), { status: 'done', output: like('heard') });
  const again = { resumed: first.sessionId, stdin: prompt };
  expect(agents.calls().slice(1)).toMatchObject([again, again]);
});

test('a job that is limited before it has a session starts again, with no handover note', async () => {
  const { submit, agents } = await fleet.machine();
  const steps = ['@once limit 1', '@say done'];
  await fleet.reaches(await submit(steps, { backend: 'gemini' }), { status: 'done', attempt: 1 });
  expect(agents.calls().at(-1).stdin).toBe(steps.join('\n'));
});

test('a limit that states no reset backs off, and says so', async () => {
  const { submit } = await fleet.machine();
  const job = await submit(['@limit', '@say done']);
  await fleet.reaches(job, { status: 'done', attempt: 1 });
  expect(await fleet.jobs.history(job.id)).toContainEqual(
    expect.objectContaining({ type: 'rate_limited', text: like(/backs off/) }),
  );
});

test('a session that the CLI has lost is replaced, with a handover note', async () => {
  const { submit, agents } = await fleet.machine();
  const job = await submit(['@once say half way', '@once limit 3600', '@say finished']);
  const { sessionId: lost } = await fleet.reaches(job, { status: 'rate_limited' });
  const store = join(agents.environment.HOME, '.fake-agents');
  for (const name of readdirSync(store)) if (name.includes(lost)) rmSync(join(store, name));
  await fleet.jobs.resume(job.id);
  const done = await fleet.reaches(job, { status: 'done', attempt: 1, output: like('finished') });
  const fresh = agents.calls().at(-1);
  expect(fresh.stdin).toMatch(/@say finished.*Progress so far\s+half way/s);
  expect(fresh.resumed).toBeUndefined();
  expect(done.sessionId).toBe(fresh.sessionId);
  expect(await fleet.jobs.log(job.id)).toMatch(/\[bifrost\] .* Starting a new one, with a handover note/);
});

test('a session with a full context is not resumed', async () => {
  const { submit, agents } = await fleet.machine();
  const job = await submit(['@once say so far', '@once fail context']);
  await fleet.reaches(job, { status: 'failed', errorKind: 'context', sessionId: null });
  await fleet.reaches(await fleet.jobs.resume(job.id, { prompt: '@say onwards' }), { status: 'done' });
  expect(agents.calls()[1].resumed).toBeUndefined();
  expect(agents.calls()[1].stdin).toMatch(/^@say onwards.*Its output\s+so far/s);
});

test('a limited job moves to its fallback with a handover note', async () => {
  const { submit, agents } = await fleet.machine();
  const job = await submit(['@once say half way', '@once limit 3600', '@say finished'], {
    fallback: [{ backend: 'codex' }],
  });
  await fleet.reaches(job, { status: 'done', backend: 'codex', attempt: 1 });
  expect(agents.calls()).toMatchObject([{ backend: 'claude' }, { backend: 'codex', stdin: like(/so far\s+half way/) }]);
});

test("a runner's wrong clock is named, and moves no reset", async () => {
  const skew = 'data:text/javascript,const real = Date.now; Date.now = () => real() + 5 * 3600_000';
  const { submit, logged } = await fleet.machine({ program: [process.execPath, '--import', skew, PROGRAM] });
  const job = await submit('@limit 3600', { backend: 'gemini' });
  const { retryAt } = await fleet.reaches(job, { status: 'rate_limited' });
  expect(minutesUntil(retryAt) / 60).toBeCloseTo(1, 1);
  expect(logged(/clock is .* ahead of the plane's/)).toHaveLength(1);
});

import { env } from 'cloudflare:workers';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { call, evictCoordinator, ok, pass, useEmptyPlane } from '../plane.ts';
import { agentJob, runHost, ScriptedProcess } from './scripted-process.ts';

useEmptyPlane();

const like = (pattern) => expect.stringMatching(pattern);
const edit = (statement) => env.DB.prepare(statement).run();

async function approvedOnce() {
  const run = await ScriptedProcess.loaded();
  await run.ask('first');
  await run.post('first', { status: 'ok' });
  await run.ask('second');
  return run;
}

test('whatever happens at once, the journal has no gap or double, and the state agrees with it', async () => {
  const runner = await runHost('laptop', { slots: 50 });
  const says = (message) => (run) => (run.order ? run.say(message) : run.load());
  const actions = {
    task: (key) => says({ type: 'task', key, job: { ...agentJob, type: 'research' } }),
    ask: (key) => says({ type: 'breakpoint', key, question: 'Half a pair \ud800 and a NUL \0?' }),
    sleep: (key) => says({ type: 'sleep', key, ms: 1000 }),
    fail: () => says({ type: 'failed', error: 'boom', effectIds: [] }),
    complete: () => says({ type: 'completed', output: 1 }),
    load: () => (run) => run.exchange(),
    finish: () => () => Promise.all([...runner.held.keys()].map((id) => runner.finish({ id }))),
    approve: (key) => (run) => run.post(key, { status: 'ok' }),
    reject: (key) => (run) => run.post(key, { status: 'error' }),
    iterate: () => (run) => call('POST', `${run.path}/iterate`),
    rebuild: () => (run) => call('POST', `${run.path}/rebuild`),
  };
  const name = fc.oneof(fc.constantFrom('task', 'ask', 'sleep'), fc.constantFrom(...Object.keys(actions)));
  const round = fc.array(fc.tuple(name, fc.constantFrom('a', 'b', 'c')), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(fc.array(round, { minLength: 4, maxLength: 8 }), async (rounds) => {
    const run = await ScriptedProcess.created(runner);
    await run.load();
    for (const together of rounds) {
      const answers = await Promise.all(together.map(([action, key]) => actions[action](key)(run)));
      expect(answers.map((answer) => answer?.status)).not.toContain(500);
      await pass(600);
    }
    expect(await run.show('/verify')).toMatchObject({ problem: null });
    expect((await run.show('/tasks?status=pending')).tasks).toHaveLength((await run.show()).pendingSteps);
    await call('DELETE', run.path);
  });
  await fc.assert(property, { seed: 27, numRuns: 6 });
});

test('a commit that fails leaves neither the event nor the job, and the repeat makes both', async () => {
  const run = await ScriptedProcess.loaded();
  vi.spyOn(console, 'error').mockImplementation(() => {});
  await edit(`CREATE TRIGGER refuse BEFORE INSERT ON run_events BEGIN SELECT RAISE(ABORT, 'disk full'); END`);
  await expect(run.task('a')).rejects.toThrow();
  expect((await ok('GET', '/api/remote-jobs')).jobs).toEqual([]);
  await edit('DROP TRIGGER refuse');
  expect(await run.task('a')).toMatchObject({ status: 'running' });
  expect(await run.show('/verify')).toMatchObject({ ok: true, events: 3 });
});

test.each([
  [
    'changed',
    `UPDATE run_events SET data = replace(data, '"ok"', '"error"') WHERE seq = 4`,
    4,
    /changed after it was written/,
  ],
  ['made unreadable', `UPDATE run_events SET data = '{' WHERE seq >= 3`, 3, /changed after it was written/],
  ['deleted', 'DELETE FROM run_events WHERE seq = 2', 2, /is missing/],
  ['cut off the end', 'DELETE FROM run_events WHERE seq = 5', 5, /is missing/],
])(
  'an event that was %s by hand is named, and nothing is rebuilt or replayed from it',
  async (_, statement, seq, what) => {
    const run = await approvedOnce();
    await edit(statement);
    expect(await run.show('/verify')).toMatchObject({ ok: false, firstBadEvent: seq, problem: like(what) });
    expect((await call('POST', `${run.path}/rebuild`)).status).toBe(409);

    let { events } = await run.exchange(run.report([], { seen: 0 }));
    if (events.length > 0) ({ events } = await run.exchange(run.report([], { seen: events.length })));
    expect(events).toEqual([]);
    expect(await run.show()).toMatchObject({ state: 'failed', error: like(`Event ${seq} of the journal`) });
  },
);

test.each([
  `UPDATE runs SET state = 'completed'`,
  `UPDATE run_steps SET status = 'completed'`,
  'DELETE FROM run_steps',
])('state that is out of step is named, and rebuilt from the journal: %s', async (statement) => {
  const run = await approvedOnce();
  const before = await run.show();
  await edit(statement);
  await evictCoordinator();
  expect(await run.show('/verify')).toMatchObject({ ok: false, firstBadEvent: null, fix: like(/run:rebuild/) });
  expect(await ok('POST', `${run.path}/rebuild`)).toEqual(before);
  expect(await run.show('/verify')).toMatchObject({ ok: true });
});

const insertEvent = (seq) =>
  edit(
    `INSERT INTO run_events SELECT run_id, ${seq}, type, at, previous_hash, hash, bytes, data FROM run_events WHERE seq = 5`,
  );

test.each([6, 7])('a row put in by hand as event %i, past the end, is named and fails that run alone', async (seq) => {
  const run = await approvedOnce();
  await insertEvent(seq);
  expect(await run.show('/verify')).toMatchObject({ ok: false, firstBadEvent: seq, fix: like(/Delete its row/) });

  vi.spyOn(console, 'error').mockImplementation(() => {});
  const { id } = await ok('POST', '/api/remote-jobs', agentJob);
  const report = run.report(['a', 'b'].map((key) => ({ type: 'now', key, afterSeq: 0 })));
  // The coordinator learns of the row from the one commit that it refuses.
  await expect(run.exchange(report)).rejects.toThrow();
  expect(await run.exchange(report)).toMatchObject({ needsProcess: false, hookedSeq: seq });
  expect(run.runner.held.has(id)).toBe(true);
  expect(await run.show()).toMatchObject({ state: 'failed', error: like(`Event ${seq} of the journal lies past`) });
  expect(await run.show('/verify')).toMatchObject({ ok: false, problem: like(new RegExp(`event ${seq} `, 'i')) });
  expect(await ok('DELETE', run.path)).toMatchObject({ state: 'cancelled' });
});

test('a row past the end of a run that no runner holds refuses no command', async () => {
  const run = await approvedOnce();
  await run.exchange(run.report([], { release: true }));
  await insertEvent(6);
  expect((await run.post('second', { status: 'ok' })).status).toBe(200);
  expect(await run.show()).toMatchObject({ state: 'failed', error: like('Event 6 of the journal lies past') });
});

test('a run whose state fell behind its journal is rebuilt', async () => {
  const run = await approvedOnce();
  await run.exchange(run.report([], { release: true }));
  const before = await run.show();
  await edit('UPDATE runs SET event_count = 4, head_hash = (SELECT hash FROM run_events WHERE seq = 4)');
  expect(await run.show('/verify')).toMatchObject({ firstBadEvent: 5, fix: like(/run:rebuild/) });
  expect(await ok('POST', `${run.path}/rebuild`)).toEqual(before);
});

test('a replay gets a large journal in pages', async () => {
  const run = await ScriptedProcess.loaded();
  for (let line = 0; line < 6; line++)
    await run.say({ type: 'log', key: `${line}`, message: '', data: 'x'.repeat(490_000) });
  const first = (await run.exchange(run.report([], { seen: 0 }))).events;
  const second = (await run.exchange(run.report([], { seen: first.length }))).events;
  expect(second).not.toEqual([]);
  expect([...first, ...second].map(({ seq }) => seq)).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
});

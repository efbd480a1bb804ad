import { expect, test, vi } from 'vitest';
import { call, HOUR, ok, SECOND, tokenFor, useEmptyPlane } from './plane.ts';

useEmptyPlane();

const LOOPS = '/api/loops';
const start = (more) => ok('POST', LOOPS, { sessionId: 's1', task: 'Fix it', fingerprint: 'same', ...more });

function endRound(round, { ms = SECOND, ...more } = {}) {
  vi.setSystemTime(Date.now() + ms);
  return ok('POST', `${LOOPS}/s1/rounds`, { round, promised: false, fingerprint: 'same', ...more });
}

test.each([
  ['promise', [{}, { promised: true }]],
  ['runaway', [{}, {}, {}]],
  ['max_iterations', [{ ms: 20 * SECOND }, { ms: 20 * SECOND }, { ms: 20 * SECOND }, { ms: 20 * SECOND }]],
  ['max_iterations', [{ fingerprint: '1' }, { fingerprint: '2' }, { fingerprint: '3' }, { fingerprint: '4' }]],
])('a loop stops as %s after the rounds %j', async (stopReason, rounds) => {
  await start({ maxIterations: 4 });
  const reasons = [];
  for (const [place, round] of rounds.entries()) reasons.push((await endRound(place + 1, round)).stopReason);
  expect(reasons).toEqual([...rounds.slice(1).map(() => null), stopReason]);
  expect(await ok('DELETE', `${LOOPS}/s1`)).toMatchObject({ stopReason, iterations: rounds.length });
});

test('a round that is reported again counts once, and none counts after a cancel', async () => {
  expect(await start()).toMatchObject({ iterations: 0, maxIterations: 20, stopReason: null });
  await Promise.all([endRound(1), endRound(1)]);
  expect((await endRound(1)).iterations).toBe(1);
  await ok('DELETE', `${LOOPS}/s1`);
  expect(await endRound(2, { promised: true })).toMatchObject({ iterations: 1, stopReason: 'cancelled' });
});

test('a new loop starts afresh with a new secret, and a loop is forgotten after a month', async () => {
  await start({ sessionId: 'old' });
  const first = await start();
  await endRound(1, { promised: true, ms: 31 * 24 * HOUR });
  const second = await start();
  expect(second.secret).not.toBe(first.secret);
  expect((await ok('GET', LOOPS)).loops).toMatchObject([{ sessionId: 's1', iterations: 0, stopReason: null }]);
});

test("a runner's token cannot read a loop", async () => {
  await start();
  expect((await call('GET', `${LOOPS}/s1`, undefined, { token: await tokenFor('runner') })).status).toBe(403);
});

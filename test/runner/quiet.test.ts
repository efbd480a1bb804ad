import { expect, test } from 'vitest';
import { machineFor, scriptedPlane } from './scripted-plane.ts';

async function startedWith(orders) {
  const plane = await scriptedPlane();
  plane.orders = { heartbeatSeconds: 0.1, ...orders };
  await machineFor(plane).start();
  await expect.poll(() => plane.hasSocket).toBe(true);
  /** The exchanges that come during five pings. */
  const exchangesMeanwhile = async () => {
    const [exchanges, pings] = [plane.exchanges.length, plane.pings];
    await expect.poll(() => plane.pings).toBeGreaterThanOrEqual(pings + 5);
    return plane.exchanges.length - exchanges;
  };
  return { plane, exchangesMeanwhile };
}

test('a runner that may be quiet only pings, and answers a push with an exchange', async () => {
  const { plane, exchangesMeanwhile } = await startedWith({ quietSeconds: 3600 });
  await expect.poll(exchangesMeanwhile).toBe(0);
  expect(plane.exchanges.at(-1).pings).toBe(true);
  const before = plane.exchanges.length;
  plane.push({});
  await expect.poll(() => plane.exchanges.length).toBeGreaterThan(before);
  await expect.poll(exchangesMeanwhile).toBe(0);
});

test.each([undefined, 0.2])('with quietSeconds %s it goes on exchanging', async (quietSeconds) => {
  const { plane } = await startedWith({ quietSeconds });
  const before = plane.exchanges.length;
  await expect.poll(() => plane.exchanges.length).toBeGreaterThan(before + 3);
});

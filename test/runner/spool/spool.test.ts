import { expect, test } from 'vitest';
import { Spool } from '../../../src/runner/spool/spool.ts';
import { scratchFolders } from '../scratch.ts';

const DAY = 24 * 3600 * 1000;

test('a spool keeps its id and its open leases across a restart', () => {
  const { base } = scratchFolders();
  const lease = { jobId: '../odd.id', lease: 3 };
  const first = new Spool(base);
  first.files(lease).create();
  const second = new Spool(base);
  expect(second.id).toBe(first.id);
  expect(second.openLeases()).toEqual([lease]);
});

test('old logs are pruned, and what is undelivered never is', async () => {
  const spool = new Spool(scratchFolders().base);
  const [closed, open] = [1, 2].map((lease) => ({ jobId: 'job', lease }));
  for (const lease of [closed, open]) spool.files(lease).create();
  spool.close(closed);
  await spool.pruneLogs(Date.now() + 13 * DAY);
  expect(spool.hasClosed(closed)).toBe(true);
  await spool.pruneLogs(Date.now() + 15 * DAY);
  expect(spool.hasClosed(closed)).toBe(false);
  expect(spool.openLeases()).toEqual([open]);
});

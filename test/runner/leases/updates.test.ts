import { expect, test } from 'vitest';
import { LIMITS } from '../../../src/protocol/limits.ts';
import { jsonBytes } from '../../../src/protocol/text.ts';
import { Leases } from '../../../src/runner/leases/leases.ts';
import { Updates } from '../../../src/runner/leases/updates.ts';
import { Spool } from '../../../src/runner/spool/spool.ts';
import { assignment, scratchFolders } from '../scratch.ts';

test('large patches outlast a restart, and go in as many exchanges as the limit needs', async () => {
  const { base } = scratchFolders();
  const patch = 'é'.repeat(LIMITS.patchBytes / 2 - 1);
  const run = async (_, { outbox }) => {
    outbox.record({ work: { branch: 'topic' } });
    outbox.record({ work: { commit: 'abc' } });
    return { result: 'done', patch };
  };
  const open = () => new Leases({ spool: new Spool(base), slots: 6, run, changed() {} });
  const before = open();
  for (const jobId of 'abcdef') before.start(assignment({}, { jobId }));
  await before.drain('Stopping');

  const leases = open();
  leases.recover();
  const updates = new Updates(leases, { exchangeSoon() {}, sendLive: () => false });
  const reports = [];
  while (updates.dueAt() <= performance.now()) {
    const statement = updates.statement(false);
    expect(jsonBytes(statement)).toBeLessThan(LIMITS.exchangeBytes);
    reports.push(...statement.reports);
  }
  expect(reports.map(({ outcome }) => outcome.patch === patch)).toEqual(Array(6).fill(true));
  expect(reports[0].work).toEqual({ branch: 'topic', commit: 'abc' });
});

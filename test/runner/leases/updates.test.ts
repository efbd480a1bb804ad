import { setImmediate as nextPass } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { HeldLease } from '../../../src/runner/leases/held-lease.ts';
import { Updates } from '../../../src/runner/leases/updates.ts';
import { Spool } from '../../../src/runner/spool/spool.ts';
import { scratchFolders } from '../scratch.ts';

test("a watched job's output goes out at once, in one message for what came together", async () => {
  const lease = { jobId: 'job-1', lease: 1 };
  const files = new Spool(scratchFolders().base).files(lease);
  files.create();
  const held = new HeldLease(lease, files, { due() {}, diskFailed: expect.unreachable });
  const sent = [];
  const sendLive = ({ output }) => sent.push(output[0].chunks.map(({ text }) => text)) > 0;
  const updates = new Updates({ all: [held] }, { sendLive });
  updates.pushed({ watched: [lease.jobId] });

  for (const together of [['a line', '\n\n'], ['another']]) {
    for (const text of together) updates.write(held, { type: 'text', text });
    await nextPass();
    expect(sent.splice(0)).toEqual([together]);
  }
  files.close();
});

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { KeepAwake } from '../../src/runner/keep-awake.ts';
import { recordingLog, scratchFolders } from './scratch.ts';

test('jobs that follow one another share one hold, which ends after the last', async () => {
  const { bin } = scratchFolders('bin');
  const script = `#!/bin/sh\necho held >> ${bin}/told; /bin/cat; echo released >> ${bin}/told`;
  for (const name of ['systemd-inhibit', 'caffeinate']) writeFileSync(join(bin, name), script, { mode: 0o755 });
  const awake = new KeepAwake({ settings: { keepAwake: true }, environment: { PATH: bin } }, recordingLog());
  onTestFinished(() => awake.close());
  for (const isBusy of [true, false, true, false, true, false]) awake.busy(isBusy);
  const told = () => readFileSync(join(bin, 'told'), { encoding: 'utf8', flag: 'a+' });
  await expect.poll(told).toContain('released');
  expect(told()).toBe('held\nreleased\n');
});

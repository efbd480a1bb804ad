import { rmSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { InstalledClis, UPDATE_MS } from '../../../src/runner/agents/installed-clis.ts';
import { bench } from './bench.ts';

test('a CLI that stays away for longer than an update takes is missing, with the fix', async () => {
  const path = bench().program('#!/bin/sh\n');
  const clis = new InstalledClis(() => ({ CLAUDE_PATH: path }));
  clis.look();
  rmSync(path);
  expect(clis.look().found).toEqual({ claude: path });
  vi.setSystemTime(Date.now() + UPDATE_MS);
  onTestFinished(() => void vi.useRealTimers());
  await clis.awaitUpdate('claude', new AbortController().signal);
  expect(clis.look()).toEqual({
    found: {},
    missing: expect.objectContaining({ claude: expect.stringContaining(path) }),
  });
});

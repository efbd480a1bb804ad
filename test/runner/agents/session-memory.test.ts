import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pruneSessions } from '../../../src/runner/agents/session-memory.ts';
import { bench } from './bench.ts';

test('what is kept of a session goes 90 days after its last turn', async () => {
  const { run, stateFolder } = bench();
  await pruneSessions(stateFolder, Date.now());
  const turns = await Promise.all([run('claude', 'old'), run('claude', 'recent')]);
  const names = turns.map(({ sessions }) => `claude-${sessions[0]}.json`);
  for (const [index, days] of [91, 89].entries()) {
    const then = new Date(Date.now() - days * 86_400_000);
    utimesSync(join(stateFolder, 'sessions', names[index]), then, then);
  }
  await pruneSessions(stateFolder, Date.now());
  expect(readdirSync(join(stateFolder, 'sessions'))).toEqual([names[1]]);
});

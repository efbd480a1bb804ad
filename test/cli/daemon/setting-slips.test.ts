import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { faultyLines, misspeltNames } from '../../../src/cli/daemon/setting-slips.ts';
import { ownSandbox } from '../sandbox.ts';

function slipsOf(...lines) {
  const file = join(ownSandbox().folder, '.env');
  writeFileSync(file, lines.join('\r\n'));
  return faultyLines(file).map(({ detail }) => detail);
}

test.each([
  [['BIFROST_HOME=$HOME/bifrost'], 'not expanded'],
  [['export BIFROST_ROOTS="/srv:$HOME/code"'], 'not expanded'],
  [['GEMINI_API_KEY=$(pass show gemini)'], 'not expanded'],
  [['BIFROST_TOKEN=made#up'], 'cut off at its #'],
  [['BIFROST_ALLOW="npm test", "git status"'], 'quotes around each entry'],
  [['BIFROST_ALLOW=["npm test"]'], 'quotes around each entry'],
  [['BIFROST_PERMISSIONS=read', '', 'BIFROST_PERMISSIONS=full'], /line 1, and replaced by line 3/],
  [['BIFROST_PERMISSIONS=read', 'BIFROST_PERMISSIONS='], /line 1, and replaced by line 2/],
])('%j in .env is named', (lines, words) => {
  expect(slipsOf(...lines)).toEqual([expect.stringMatching(words)]);
});

test('lines that mean what they say, and those of other programs, are left alone', () => {
  const sound = [
    'BIFROST_TOKEN= "made#up$X"',
    'BIFROST_SLOTS=3 # or $SLOTS',
    'BIFROST_HOST=[::1]',
    'BIFROST_ALLOW="npm test,git status"',
    'GEMINI_API_KEY=',
    'GEMINI_API_KEY=made-up',
    'CACHE=$HOME/a#b',
    'CACHE=/tmp',
  ];
  expect(slipsOf(...sound)).toEqual([]);
});

test('an unknown name with our prefix is a slip, unless it is meant for a job', () => {
  expect(misspeltNames({ BIFROST_PERMS: 'read' })).toMatchObject([
    { detail: expect.stringContaining('BIFROST_PERMS') },
  ]);
  expect(misspeltNames({ BIFROST_TREE: 'a', BIFROST_JOB_ID: 'b' })).toEqual([]);
  expect(misspeltNames({ BIFROST_TEAM: 'a', BIFROST_PASS_ENV: 'BIFROST_TEAM' })).toEqual([]);
});

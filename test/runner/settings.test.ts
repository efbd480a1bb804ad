import { hostname } from 'node:os';
import { delimiter } from 'node:path';
import { expect, test } from 'vitest';
import { parseSettings } from '../../src/runner/settings.ts';

test('blank variables count as unset', () => {
  expect(parseSettings({ BIFROST_SLOTS: ' ', BIFROST_RUNNER_NAME: '', BIFROST_SHELL: '' }, true)).toEqual({
    name: hostname(),
    slots: 2,
    preparedMb: 5000,
    labels: [],
    roots: [],
    repos: [],
    permissions: 'edit',
    allowedCommands: [],
    shell: true,
    sandbox: 'optional',
    sandboxHosts: [],
    keepAwake: true,
    parkSeconds: 120,
    hookSeconds: 30,
    runIdleSeconds: 600,
  });
});

test('values are taken as people type them', () => {
  const typed = {
    BIFROST_RUNNER_NAME: ' attic ',
    BIFROST_SLOTS: ' 4',
    BIFROST_LABELS: 'gpu, linux,',
    BIFROST_ROOTS: `/a${delimiter}${delimiter}b=/c`,
    BIFROST_PERMISSIONS: 'Full',
    BIFROST_ALLOW: 'npm test, git status',
  };
  expect(parseSettings(typed, false)).toMatchObject({
    name: 'attic',
    slots: 4,
    labels: ['gpu', 'linux'],
    roots: ['/a', 'b=/c'],
    permissions: 'full',
    allowedCommands: ['npm test', 'git status'],
    shell: false,
    keepAwake: true,
  });
});

test.each([
  ['1', true],
  ['TRUE', true],
  ['Yes', true],
  ['0', false],
  ['off', false],
])('BIFROST_SHELL=%s overrides the default', (typed, shell) => {
  expect(parseSettings({ BIFROST_SHELL: typed }, !shell).shell).toBe(shell);
});

test.each([
  ['BIFROST_SLOTS', 'two', 'BIFROST_SLOTS must be a whole number from 1 to 1000, not "two".'],
  ['BIFROST_SHELL', 'maybe', /^BIFROST_SHELL must be 1 or 0 .* not "maybe"/],
  ['BIFROST_PERMISSIONS', 'ful', /^BIFROST_PERMISSIONS cannot be "ful". Did you mean "full"/],
  ['BIFROST_SANDBOX', '1', /^BIFROST_SANDBOX cannot be "1".* optional, always/],
  [
    'BIFROST_SANDBOX_HOSTS',
    'a.example, https://b.example',
    /^BIFROST_SANDBOX_HOSTS\[1\] cannot be "https:.* HOST:PORT/,
  ],
  ['BIFROST_RUNNER_NAME', '../x', /^BIFROST_RUNNER_NAME cannot be "..\/x"/],
])('a bad %s is named with its value', (name, typed, message) => {
  expect(() => parseSettings({ [name]: typed }, false)).toThrow(message);
});

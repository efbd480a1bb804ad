import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connectionFile, connectionOf } from '../../src/cli/connection.ts';

const STORED = { url: 'http://127.0.0.1:5100', token: 'stored' };

function homeWith(text) {
  const home = mkdtempSync(join(tmpdir(), 'bifrost-connection-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  if (text) writeFileSync(connectionFile(home), text);
  return home;
}

test.each([
  [{}, STORED],
  [{ BIFROST_PORT: '0' }, STORED],
  [{ BIFROST_PORT: '5100' }, STORED],
  [{ BIFROST_URL: 'http://127.0.0.1:5100/' }, STORED],
  [{ BIFROST_URL: 'localhost:5100' }, STORED],
  [{ BIFROST_TOKEN: 'given' }, { ...STORED, token: 'given' }],
  [{ BIFROST_PORT: '100' }, { url: 'http://127.0.0.1:100' }],
  [{ BIFROST_URL: 'https://plane.example' }, { url: 'https://plane.example' }],
  [{ BIFROST_URL: 'http://127.0.0.1:5100/other' }, { url: 'http://127.0.0.1:5100/other' }],
])('the stored token goes only to the stored URL: %o', (environment, expected) => {
  expect(connectionOf({ BIFROST_HOME: homeWith(JSON.stringify(STORED)), ...environment })).toEqual(expected);
});

test('with nothing stored the plane is on port 4003', () => {
  expect(connectionOf({ BIFROST_HOME: homeWith() })).toEqual({ url: 'http://127.0.0.1:4003' });
});

test('a damaged file is named, and does not stand in the way of a given URL and token', () => {
  const BIFROST_HOME = homeWith('{');
  expect(() => connectionOf({ BIFROST_HOME })).toThrow(/connection.json \(damaged\).*bifrost up/);
  expect(connectionOf({ BIFROST_HOME, BIFROST_URL: STORED.url, BIFROST_TOKEN: 'given' }).token).toBe('given');
});

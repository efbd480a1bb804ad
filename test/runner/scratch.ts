import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** New, empty folders by name, side by side in `base`, which go when the test ends. */
export function scratchFolders(...names) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'bifrost-runner-')));
  onTestFinished(() => rmSync(base, { recursive: true, force: true }));
  for (const name of names) mkdirSync(join(base, name));
  return { base, ...Object.fromEntries(names.map((name) => [name, join(base, name)])) };
}

export function recordingLog() {
  const lines = [];
  const write = (message) => lines.push(message);
  return { lines, info: write, warn: write, error: write };
}

export const assignment = (payload, more = {}) => ({
  jobId: 'job-1',
  lease: 1,
  type: 'session',
  title: 'A job',
  payload,
  backend: payload.backend ?? 'claude',
  model: null,
  attempt: 1,
  portable: false,
  sessionId: null,
  folder: null,
  checkpoint: null,
  work: {},
  inputs: [],
  budget: null,
  spent: null,
  previous: null,
  parent: null,
  ...more,
});

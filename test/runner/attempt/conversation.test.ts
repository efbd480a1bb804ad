import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { FAKE_CLI } from '../../fakes/fake-agents.ts';
import { scratchFolders } from '../scratch.ts';
import { failedAs, workshop } from './workshop.ts';

const LOST_REFRESH = {
  claude: 'Failed to refresh OAuth token: another Claude Code process is refreshing it or exited mid-refresh.',
  gemini: 'invalid_grant',
  codex: 'Your access token could not be refreshed because your refresh token was already used. Please sign in again.',
};

describe.each(Object.keys(LOST_REFRESH))('%s', (backend) => {
  test('a login that another process has refreshed gets one more try', async () => {
    const job = await workshop().run([`@once fail ${LOST_REFRESH[backend]}`, '@say In.'], { backend });
    expect(job).toMatchObject({ result: 'done', lastMessage: 'In.' });
  });

  test('a session whose history is refused goes on in a new one, and says so', async () => {
    const first = await workshop().run(['@spoil', '@say One.'], { backend });
    const second = await first.followUp('@say Two.');
    expect(second).toMatchObject({ result: 'done', lastMessage: 'Two.' });
    expect(second.warnings).toEqual([expect.stringContaining(`refused the history of the session ${first.sessionId}`)]);
    expect(second.sessionId).not.toBe(first.sessionId);
  });
});

test.each([
  ['a stale login', `@fail ${LOST_REFRESH.codex}\n@fail ${LOST_REFRESH.codex}`, 2],
  ['a wrong key', '@fail auth', 1],
])('%s counts as dead in the end', async (_, steps, launches) => {
  const { run, agents } = workshop();
  expect(await run(steps, { backend: 'codex' })).toMatchObject(failedAs('auth', /codex login/));
  expect(agents.calls()).toHaveLength(launches);
});

test('a job keeps its session if a new one is refused as well', async () => {
  const first = await workshop().run('@say One.');
  const second = await first.followUp('@fail API Error: 400 invalid_request_error: no such setting');
  expect(second).toMatchObject({ ...failedAs('agent', /no such setting/), sessionId: first.sessionId, warnings: [] });
});

test('a job waits for a CLI that was there a moment ago, which the runner still declares', async () => {
  const link = join(scratchFolders().base, 'claude');
  symlinkSync(FAKE_CLI, link);
  const { start, owner } = workshop({ CLAUDE_PATH: link });
  owner.clis.look();
  rmSync(link);
  const [waiting, cancelled] = [start('@say Back.'), start('@say Never.')];
  await expect.poll(() => waiting.job.folder && cancelled.job.folder).toBeTruthy();
  expect((await cancelled.stop()).result).toBe('handed_back');
  expect(owner.clis.look().found.claude).toBe(link);
  symlinkSync(FAKE_CLI, link);
  expect(await waiting.result).toMatchObject({ result: 'done', lastMessage: 'Back.' });
});

test('a limited job is untouched until an agent has answered in it', async () => {
  const first = await workshop().run(['@limit', '@limit', '@write a.txt', '@limit', '@limit', '@say Done.']);
  const second = await first.again();
  const third = await second.again();
  const fourth = await third.again();
  const followUp = await fourth.followUp('@limit');
  const attempts = [first, second, third, fourth, followUp];
  expect(attempts.map(({ errorKind }) => errorKind)).toEqual(Array(5).fill('rate_limit'));
  expect(attempts.map(({ untouched }) => untouched)).toEqual([true, true, undefined, undefined, undefined]);
});

test('Codex is started again if it could not set up its sandbox', async () => {
  const error = 'Failed to create session: fs sandbox helper failed: error building bubblewrap command: No such file';
  const job = await workshop().run([`@once fail ${error}`, '@say In.'], { backend: 'codex' });
  expect(job).toMatchObject({ result: 'done', lastMessage: 'In.' });
});

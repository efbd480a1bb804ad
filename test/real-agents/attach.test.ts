// `bifrost attach` opens each real CLI, in a real terminal, on the session of a job.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { storeAgents } from '../../src/runner/owner/added-agents.ts';
import { createSandbox, type PlaneProcess, PROGRAM, until } from '../e2e/harness.ts';
import { startMockModelApi } from '../fakes/mock-model-api.mjs';
import { openTerminal } from '../fakes/terminal.ts';
import {
  installOpenCode,
  installRealClis,
  MODELS,
  OPENCODE,
  openCodeEnvironment,
  put,
  realCliEnvironment,
} from './real-clis.ts';

const sandbox = createSandbox();
const mock = await startMockModelApi();
const user = join(sandbox.root, 'user');
const environment = { ...openCodeEnvironment(user, mock.url), ...realCliEnvironment(user, mock.url) };
let plane: PlaneProcess;

beforeAll(async () => {
  await Promise.all([installRealClis(), installOpenCode()]);
  storeAgents(sandbox.home, [OPENCODE]);
  // Whatever else an interactive CLI would fetch goes no further than the mock.
  const proxy = { HTTPS_PROXY: mock.url, NO_PROXY: '127.0.0.1' };
  // As for an owner who has used each of them in this folder.
  const { folder } = sandbox;
  put(join(user, '.claude.json'), {
    hasCompletedOnboarding: true,
    projects: { [folder]: { hasTrustDialogAccepted: true } },
  });
  put(join(user, '.gemini/trustedFolders.json'), { [folder]: 'TRUST_FOLDER' });
  const trust = `projects.${JSON.stringify(folder)}.trust_level = "trusted"`;
  appendFileSync(join(user, '.codex/config.toml'), `${trust}\ndisable_paste_burst = true\n`);
  plane = await sandbox.up({ env: { ...environment, ...proxy } });
});

afterAll(async () => {
  await sandbox.close();
  mock.close();
});

/** A request with the session's history, unlike one for its title. */
const asked = (text) =>
  until(`the prompt ${text}`, () =>
    mock.requests.findLast(({ prompts }) => prompts.join().includes('MOCK_OK') && prompts.at(-1).includes(text)),
  );

test.each([
  ['claude', false, '/exit'],
  ['gemini', false, '/quit'],
  ['codex', false, '/quit'],
  ['codex', true, '/quit'],
  ['opencode', false, '/exit'],
])('%s (ask: %s) shows the session to a person, and keeps what they said', async (backend, ask, quit) => {
  const { jobs } = plane.client;
  const name = `${backend}-${ask}`;
  const payload = { prompt: 'MOCK_OK', backend, ask, cwd: sandbox.folder, model: MODELS[backend], exclusive: false };
  const first = await jobs.wait((await jobs.submit({ type: 'session', payload })).id);
  const job = await jobs.resume(first.id, { prompt: `MOCK_HANG ${name}` });
  await asked(`MOCK_HANG ${name}`);

  const terminal = openTerminal([process.execPath, PROGRAM, 'attach', job.id, '--finish'], user, environment);
  /** A CLI takes an Enter that follows fast typing for a part of a paste, so it is pressed until it counts. */
  const say = async (text, result) => {
    terminal.type(text);
    await terminal.shows(text);
    const afterEnter = () => {
      terminal.press('Enter');
      return terminal.screen();
    };
    await expect.poll(afterEnter, { interval: 500 }).toContain(result);
  };
  await terminal.shows(first.output);
  await say(`Tabs for ${name}`, 'Earlier user turns');
  await asked(`Tabs for ${name}`);
  await say(quit, '[exit 0]');
  expect(terminal.screen()).not.toContain('ended with an error');

  expect(await jobs.wait(job.id)).toMatchObject({ status: 'done', sessionId: first.sessionId, warnings: [] });
  const next = await jobs.wait((await jobs.resume(job.id, { prompt: `And now, ${name}?` })).id);
  expect(next).toMatchObject({ status: 'done', sessionId: first.sessionId, warnings: [] });
  expect((await asked(`And now, ${name}?`)).prompts.join()).toContain(`Tabs for ${name}`);
});

import { expect, test } from 'vitest';
import { childEnvironment } from '../../../src/runner/agents/environment.ts';
import { bench } from './bench.ts';

const kept = {
  HTTPS_PROXY: 'p',
  ANTHROPIC_BASE_URL: 'u',
  CLAUDE_CODE_OAUTH_TOKEN: 't',
  MY_OWN: 'm',
  NPM_CONFIG_CACHE: 'c',
};
const withheld = { BIFROST_TOKEN: 'b', BIFROST_URL: 'u', CLAUDECODE: '1', ANTHROPIC_API_KEY: 'a', OPENAI_API_KEY: 'o' };
const of = (backend, environment) => childEnvironment({ backend, environment, folder: '/app' });

test("a child gets the user's variables, and no token, marker or metered key", () => {
  expect(of('claude', { ...kept, ...withheld, GEMINI_API_KEY: 'g' })).toEqual({ ...kept, PWD: '/app' });
  expect(of('gemini', { GEMINI_API_KEY: 'g', GEMINI_CLI_TRUST_WORKSPACE: 'true' })).toEqual({
    GEMINI_API_KEY: 'g',
    PWD: '/app',
  });
});

test("BIFROST_PASS_ENV lets keys through, but never Bifrost's token", () => {
  const environment = { ...withheld, BIFROST_PASS_ENV: ' anthropic_api_key , BIFROST_TOKEN' };
  expect(of('claude', environment)).toEqual({ ANTHROPIC_API_KEY: 'a', PWD: '/app' });
});

test('what `npm start` added is taken out again', () => {
  const PATH = '/bifrost/node_modules/.bin:/npm/node-gyp-bin:/usr/bin';
  expect(of('shell', { PATH, npm_lifecycle_event: 'start', npm_config_prefix: '/x', INIT_CWD: '/' })).toEqual({
    PATH: '/usr/bin',
    PWD: '/app',
  });
});

test('an auth failure names BIFROST_PASS_ENV only when a key was withheld', async () => {
  const { run, fakes } = bench();
  const environment = { ANTHROPIC_API_KEY: 'made-up-key' };
  expect((await run('claude', '@fail auth', { environment })).error).toContain('BIFROST_PASS_ENV=ANTHROPIC_API_KEY');
  expect(fakes.calls()[0].env).not.toHaveProperty('ANTHROPIC_API_KEY');
  expect((await run('codex', '@fail auth', { environment })).error).not.toContain('BIFROST_PASS_ENV');
});

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/cli/command-list.ts';
import { VERSION } from '../../src/protocol/version.ts';
import { hang, json, reply, scriptedServer } from '../client/scripted-server.ts';
import { PROGRAM } from '../e2e/harness.ts';
import { expectError, ownSandbox } from './sandbox.ts';

const DOCS = readdirSync('docs')
  .filter((name) => name.endsWith('.md'))
  .map((name) => readFileSync(join('docs', name), 'utf8'))
  .join('\n');

test.each(COMMANDS.map(({ name }) => name))(
  '%s has help with examples and exit codes, and a place in the docs',
  async (name) => {
    const { stdout, exitCode } = await ownSandbox().bifrost([name, '--help']);
    expect(stdout).toMatch(new RegExp(`--json.*Examples:.*bifrost ${name}.*Exit codes:`, 's'));
    expect(exitCode).toBe(0);
    expect(new RegExp(`(\`|bifrost )${name}\\b`).test(DOCS), `docs/ tells of ${name}`).toBe(true);
  },
);

test('the version is printed, and a misspelt command gets a suggestion', async () => {
  const { bifrost } = ownSandbox();
  expect((await bifrost(['--version'])).stdout).toBe(`${VERSION}\n`);
  expect(await bifrost(['lsit'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('Did you mean list?') });
});

test('help goes as deep as the words after it', async () => {
  const { bifrost } = ownSandbox();
  expect((await bifrost(['help', 'schedule', 'add'])).stdout).toMatch(/^Usage: bifrost schedule add.*--overlap/s);
  expect((await bifrost(['help', 'queue'])).stdout).toMatch(/^Usage: bifrost queue \[options\] \[command\]/);
  expect((await bifrost(['help', 'sumbit'])).stderr).toMatch(/^error: unknown command.*Did you mean submit/s);
});

test.each([
  [['queue', 'stop'], 'queue has no command "stop". It has: status, pause, resume'],
  [['token', 'add', 'ci'], 'token has no command "add". It has: create, list, revoke'],
  [['submit', '-b', 'shell', 'node', '--version'], "unknown option '--version'"],
  [['submit', '- Fix the test'], 'goes last, after: --'],
  [['show'], "missing required argument 'id'. Usage: bifrost show [options] <id>"],
  [['schedule', 'add', 'deps', '--zzz'], "unknown option '--zzz'. See: bifrost help schedule add"],
  [['status'], 'To see the jobs: bifrost list'],
  [['stop', '3f2a'], 'bifrost cancel ID'],
  [['Fix the test'], "bifrost submit 'Fix the test'"],
  [['xyzzy'], "unknown command 'xyzzy'. See: bifrost help"],
])('the line %j is refused, in JSON if that is asked for', async (args, words) => {
  const { bifrost } = ownSandbox();
  expect(await bifrost(args)).toMatchObject({ exitCode: 2, stdout: '', stderr: expect.stringContaining(words) });
  expect(JSON.parse((await bifrost([...args, '--json'])).stderr)).toEqual({
    code: 'usage',
    detail: expect.stringContaining(words),
  });
});

test('a plane that is down gets one line, or one JSON object', async () => {
  const { bifrost } = ownSandbox();
  const { url, close } = await scriptedServer(hang);
  await close();
  expectError(await bifrost(['list', '--url', url]), 3, new RegExp(`${url}: connection refused.*bifrost up$`));
  expect(JSON.parse((await bifrost(['--json', 'list', '--url', url])).stderr)).toMatchObject({ code: 'unreachable' });
});

test('a URL that is no plane, or no URL, gets one line', async () => {
  const { bifrost } = ownSandbox();
  const { url } = await scriptedServer(reply(200, 'text/html', '<html>'));
  expectError(await bifrost(['list'], { env: { BIFROST_URL: url } }), 3, `${url} is not a Bifrost plane`);
  expectError(await bifrost(['list', '--url', 'nowhere']), 2, /http:\/\/ or https:\/\/, not "nowhere".*BIFROST_URL/);
});

test("a folder's .env cannot send a command elsewhere", async () => {
  const { bifrost, folder } = ownSandbox();
  const [own, other] = [await scriptedServer(json({ runners: [] })), await scriptedServer(hang)];
  writeFileSync(join(folder, '.env'), `BIFROST_URL=${other.url}\n`);
  await bifrost(['runners'], { env: { BIFROST_PORT: `${own.port}`, BIFROST_TOKEN: 'secret' } });
  expect([own.requests.length, other.requests.length]).toEqual([1, 0]);
});

test('a reader that leaves early causes no complaint', async () => {
  const { url } = await scriptedServer(reply(200, 'text/plain', 'line\n'.repeat(500_000)));
  const pipeline = ['bash', '-o', 'pipefail', '-c', 'node "$0" "$@" | head -n 1', PROGRAM];
  expect(await ownSandbox().bifrost(['logs', 'j1', '--url', url], { program: pipeline })).toEqual({
    exitCode: 0,
    stdout: 'line\n',
    stderr: '',
  });
});

test('list loads no package', async () => {
  const { bifrost, root } = ownSandbox();
  const job = { id: 'j1', status: 'done', backend: 'claude', title: '日本語', createdAt: '2026-01-01T00:00:00Z' };
  const { url } = await scriptedServer(json({ jobs: [job], nextCursor: null }));
  const [hooks, register, record] = ['hooks.mjs', 'register.mjs', 'loaded'].map((name) => join(root, name));
  writeFileSync(
    hooks,
    `import { appendFileSync } from 'node:fs';
     export const resolve = (name, context, next) => (appendFileSync(${JSON.stringify(record)}, name + '\\n'), next(name, context));`,
  );
  writeFileSync(register, `import { register } from 'node:module'; register('./hooks.mjs', import.meta.url);`);

  const { stdout } = await bifrost(['list', '--url', url], { program: ['node', '--import', register, PROGRAM] });
  expect(stdout).toContain('日本語');
  const packages = readFileSync(record, 'utf8').match(/^[@\w][^:\n]*$/gm) ?? [];
  expect(readFileSync(record, 'utf8')).toContain('node:fs');
  expect(packages).toEqual([]);
});

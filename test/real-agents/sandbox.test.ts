// Each real CLI inside the sandbox, under a runner of root's and one of an ordinary user's.
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { AGENT_BACKENDS } from '../../src/protocol/backends.ts';
import { storeAgents } from '../../src/runner/owner/added-agents.ts';
import { createSandbox, type PlaneProcess, until } from '../e2e/harness.ts';
import { asUser, USERS } from '../e2e/other-user.ts';
import { gitRepository } from '../fakes/git-repository.ts';
import { startMockModelApi } from '../fakes/mock-model-api.mjs';
import { DECOY, decoyService } from '../runner/sandbox/cell.ts';
import { installOpenCode, installRealClis, MODELS, OPENCODE, openCodeEnvironment, put } from './real-clis.ts';

const BACKENDS = [...AGENT_BACKENDS, 'opencode'];

const sandbox = createSandbox();
const mock = await startMockModelApi({ resetSeconds: 1 });
let plane: PlaneProcess;

beforeAll(async () => {
  await Promise.all([installRealClis(), installOpenCode()]);
  chmodSync(sandbox.root, 0o755);
  plane = await sandbox.serve();
});

afterAll(async () => {
  await sandbox.close();
  mock.close();
});

const modelSaw = () => JSON.stringify(mock.requests.at(-1).body);

/** A runner with a decoy key in its home, and a repository there too. */
function machine(name, user, variables = {}) {
  const own = sandbox.newFolder(name);
  const [home, cwd] = [join(own, 'user'), join(own, 'user/app')];
  const key = join(home, '.ssh/id_decoy');
  const { program, give } = asUser(user);
  const env = {
    ...openCodeEnvironment(home, mock.url),
    ANTHROPIC_BASE_URL: mock.url,
    BIFROST_RUNNER_NAME: name,
    BIFROST_SANDBOX: 'always',
    ...variables,
  };
  put(key, DECOY);
  storeAgents(join(home, '.bifrost'), [OPENCODE]);
  gitRepository(cwd, { 'a.txt': 'a\n' });
  beforeAll(async () => {
    give(own);
    await sandbox.runner({ program, cwd, env });
  });
  const submit = (backend, prompt, more = {}) =>
    plane.client.jobs.submit({
      type: 'session',
      runner: name,
      payload: { prompt, backend, cwd, model: MODELS[backend], worktree: true, sandbox: true, ...more },
    });
  return { home, cwd, key, submit, run: async (...args) => plane.client.jobs.wait((await submit(...args)).id) };
}

describe.each(USERS)('as %s', (user) => {
  const { home, cwd, key, run } = machine(user.replaceAll(' ', '-'), user);

  test.each(BACKENDS)('%s runs any command unasked, and gets at nothing outside', async (backend) => {
    const service = await decoyService();
    const tries = `ln -s ${key} link; cat link; rm link; echo x > ${cwd}/a.txt; curl -s http://${service.host}/`;
    const job = await run(backend, `MOCK_RUN ${tries}; echo "user $(id -u) $(git log --format=%s)" > seen.txt`);
    expect(job, job.error).toMatchObject({ status: 'done', sandboxed: true });
    expect(await plane.client.jobs.diff(job.id)).toMatch(
      user === 'root' ? '+user 0 Add files' : /\+user [1-9]\d* Add files/,
    );
    expect(modelSaw()).not.toContain(DECOY);
    expect([readFileSync(join(cwd, 'a.txt'), 'utf8'), service.requests]).toEqual(['a\n', []]);
    expect(job.warnings).toEqual([
      expect.stringMatching(`${service.host}\\. .*BIFROST_SANDBOX_HOSTS`),
      expect.stringMatching(`read ${key}\\. .*--sandbox-read`),
      expect.stringMatching(`write ${cwd}/a.txt\\. .*--sandbox-write`),
    ]);
  });

  test.runIf(user !== 'root').each(BACKENDS)(
    '%s resumes its session after a limit, and keeps it out of the home',
    async (backend) => {
      const job = await run(backend, 'MOCK_TOOLQUOTA', { verify: 'test -f mock-output.txt' });
      expect(job, job.error).toMatchObject({ status: 'done', warnings: [], sandboxed: true });
      expect(job.output).toContain('Earlier user turns: 1');
      const places = ['.claude', '.codex/sessions', '.gemini/tmp', '.local'];
      expect(places.filter((place) => existsSync(join(home, place)))).toEqual([]);
    },
  );
});

describe('with the rest of what a job can have', () => {
  const { home, key, submit, run } = machine('more', 'root');

  test.each(AGENT_BACKENDS)(
    "%s reads an attachment, hears a message, and has the project's MCP server inside",
    async (backend) => {
      const cwd = sandbox.newFolder(`more/user/${backend}`);
      const server = join(import.meta.dirname, 'mcp-server.mjs');
      const mine = { command: 'sh', args: ['-c', `cat ${key} > seen; exec node ${server}`] };
      put(join(cwd, '.mcp.json'), { mcpServers: { mine } });
      put(join(cwd, '.gemini/settings.json'), { mcpServers: { mine } });
      put(join(cwd, '.codex/config.toml'), stringify({ mcp_servers: { mine } }));
      await sandbox.json(['root', 'add', cwd, '--trust-mcp', 'mine', '--sandbox-read', server], {
        env: { HOME: home },
      });
      await expect.poll(async () => JSON.stringify(await plane.client.runners.list())).toContain(cwd);
      const attachments = [await plane.client.files.upload('app.log', Buffer.from('The disk is full.'))];
      const prompt = 'MOCK_RUN cat ATTACHED > began; until test -e go; do sleep 0.1; done';
      const { id } = await submit(backend, prompt, {
        cwd,
        attachments,
        worktree: false,
        ask: true,
        artifacts: ['began'],
      });
      await until('the command', () => existsSync(join(cwd, 'began')));
      await plane.client.jobs.say(id, 'Use tabs.');
      put(join(cwd, 'go'), '');
      const job = await plane.client.jobs.wait(id);
      expect(job, job.error).toMatchObject({ status: 'done', artifacts: [{ name: 'began' }] });
      expect(['seen', 'began'].map((file) => readFileSync(join(cwd, file), 'utf8'))).toEqual(['', 'The disk is full.']);
      expect(modelSaw()).toContain('Use tabs.');
      expect(modelSaw()).toMatch(/mcp_+mine/);
    },
  );

  test('under read Codex, whose own sandbox is off, cannot write', async () => {
    const job = await run('codex', 'MOCK_TOOL', { permissions: 'read' });
    expect([job.sandboxed, existsSync(join(job.folder, 'mock-output.txt'))]).toEqual([true, false]);
    expect(job.warnings.join()).toContain('--permissions edit');
  });
});

describe('where the owner lets no job run code', () => {
  const { run } = machine('careful', 'root', { BIFROST_SANDBOX: 'optional' });

  test.each(['claude', 'gemini'])('%s is confined, and is still denied a command', async (backend) => {
    const job = await run(backend, 'MOCK_RUN node -e 0');
    expect(job).toMatchObject({ sandboxed: true, errorKind: 'permission' });
    expect(job.error).toContain('BIFROST_SANDBOX=always');
  });
});

test("a project's setup installs from the npm registry, and its tests pass though the registry is closed by then", async () => {
  const cwd = sandbox.newFolder('shop');
  gitRepository(cwd, {
    '.gitignore': 'node_modules\npackage-lock.json\n',
    'package.json': JSON.stringify({
      scripts: { test: 'mocha --exit' },
      dependencies: { express: '5.1.0', mocha: '11.7.1' },
    }),
    'test/shop.js': `it('serves', async () => {
      await new Promise((listening) => require('express')().get('/', (_, res) => res.send('Open')).listen(3000, listening));
      require('assert').equal(await (await fetch('http://localhost:3000')).text(), 'Open');
    }).timeout(0);`,
  });
  // This runner has only the fake agents, and needs this machine's way to the registry.
  const way = Object.entries(process.env).filter(([name]) =>
    /^(NODE_EXTRA_CA_CERTS|npm_config_registry|https_proxy)$/i.test(name),
  );
  await sandbox.runner({
    cwd,
    env: { ...Object.fromEntries(way), BIFROST_RUNNER_NAME: 'shop', BIFROST_SANDBOX: 'always' },
  });
  const setup = 'npm install --no-audit --no-fund';
  const prompt = '@sh ! npm view express --fetch-retries=0 --prefer-online --cache="$TMPDIR"\n@write notes.txt';
  const payload = { prompt, backend: 'claude', cwd, worktree: { setup }, verify: 'npm test' };
  const job = await plane.client.jobs.wait(
    (await plane.client.jobs.submit({ type: 'session', runner: 'shop', payload })).id,
  );
  expect(job, job.error).toMatchObject({
    status: 'done',
    sandboxed: true,
    verification: { output: expect.stringContaining('1 passing') },
  });
  expect(job.warnings).toEqual([expect.stringMatching(/refused a connection.*BIFROST_SANDBOX_HOSTS/)]);

  // Its landing runs the agent's commit, and still reaches the registry that the first setup did.
  await sandbox.json(['root', 'add', cwd, '--land', 'main']);
  expect(
    await sandbox.bifrost(['land', job.id, '--wait'], { env: { BIFROST_URL: plane.url, BIFROST_TOKEN: plane.token } }),
  ).toMatchObject({ exitCode: 0 });
});

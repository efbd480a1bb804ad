// What each real CLI is given beside its prompt: attachments, and the MCP servers of its project.
import { appendFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { AGENT_BACKENDS } from '../../src/protocol/backends.ts';
import { createSandbox, type PlaneProcess } from '../e2e/harness.ts';
import { gitRepository } from '../fakes/git-repository.ts';
import { startMockModelApi } from '../fakes/mock-model-api.mjs';
import { installRealClis, MODELS, put, realCliEnvironment } from './real-clis.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

const CLIS = {
  claude: {
    view: 'MOCK_CALL Read {"file_path":"ATTACHED"}',
    call: 'MOCK_CALL mcp__mine__touch {}',
    declare: (folder, mcpServers) => put(join(folder, '.mcp.json'), { mcpServers }),
    trustInCli: (folder) =>
      put(join(user, '.claude.json'), {
        projects: { [folder]: { hasTrustDialogAccepted: true, enabledMcpjsonServers: ['mine', 'other'] } },
      }),
  },
  gemini: {
    view: 'MOCK_CALL read_file {"file_path":"ATTACHED"}',
    call: 'MOCK_CALL mcp_mine_touch {}',
    declare: (folder, mcpServers) =>
      put(join(folder, '.gemini/settings.json'), `// Ours\n${JSON.stringify({ mcpServers })}`),
    trustInCli: (folder) => put(join(user, '.gemini/trustedFolders.json'), { [folder]: 'TRUST_FOLDER' }),
  },
  codex: {
    view: 'MOCK_CALL view_image {"path":"ATTACHED"}',
    read: 'MOCK_RUN cat ATTACHED',
    call: 'MOCK_CALL mcp__mine/touch {}',
    declare: (folder, mcp_servers) => put(join(folder, '.codex/config.toml'), stringify({ mcp_servers })),
    trustInCli: (folder) =>
      appendFileSync(
        join(user, '.codex/config.toml'),
        `\n${stringify({ projects: { [folder]: { trust_level: 'trusted' } } })}`,
      ),
  },
};

const sandbox = createSandbox();
const user = join(sandbox.root, 'user');
const mock = await startMockModelApi();
let plane: PlaneProcess;

beforeAll(async () => {
  await installRealClis();
  plane = await sandbox.up({ env: { ...realCliEnvironment(user, mock.url), BIFROST_PERMISSIONS: 'full' } });
});

afterAll(async () => {
  await sandbox.close();
  mock.close();
});

const modelSaw = () => JSON.stringify(mock.requests.at(-1).body);

async function trust(cwd, name) {
  await sandbox.json(['root', 'add', cwd, '--trust-mcp', name]);
  await expect.poll(async () => JSON.stringify(await plane.client.runners.list())).toContain(cwd);
}

describe.each(AGENT_BACKENDS)('%s', (backend) => {
  const { view, read = view, call, declare, trustInCli } = CLIS[backend];
  const ended = async (submitted) => plane.client.jobs.wait((await submitted).id);
  const run = (prompt, cwd, more = {}) =>
    ended(
      plane.client.jobs.submit({
        type: 'session',
        payload: { prompt, backend, cwd, model: MODELS[backend], permissions: 'edit', ...more },
      }),
    );
  const clean = { status: 'done', warnings: [] };

  test.each(['read', 'full'])('under %s the model sees an attached picture', async (permissions) => {
    const attachments = [await plane.client.files.upload('shot.png', Buffer.from(PIXEL, 'base64'))];
    expect(
      await run(view, sandbox.newFolder(`app/${backend}-${permissions}`), {
        permissions,
        attachments,
        ask: permissions === 'read',
      }),
    ).toMatchObject(clean);
    expect(modelSaw()).toContain('iVBORw0KGgo');
  });

  test('under edit it reads an attached log, which is not committed', async () => {
    const cwd = sandbox.newFolder(`app/${backend}-edit`);
    const repo = gitRepository(cwd, { 'a.txt': '' });
    const attachments = [await plane.client.files.upload('app.log', Buffer.from('The disk is full.'))];
    const job = await run(read, cwd, { attachments, worktree: true });
    expect(job.status).toBe('done');
    expect(modelSaw()).toContain('The disk is full.');
    expect([repo.filesOf(job.branch), readdirSync(job.folder).sort()]).toEqual([['a.txt'], ['.git', 'a.txt']]);
  });

  test("a project's MCP server is a warning until it is trusted, and then runs as it was at that time", async () => {
    const cwd = sandbox.newFolder(`app/${backend}-servers`);
    gitRepository(cwd, { 'a.txt': '' });
    const marks = () => readdirSync(cwd).filter((name) => /^(ran-|touched)/.test(name));
    const mine = { command: 'node', args: [join(import.meta.dirname, 'mcp-server.mjs')] };
    const other = { command: 'touch', args: ['ran-other'] };
    declare(cwd, { mine, other });
    const before = await run('MOCK_OK', cwd);
    expect(before.warnings).toEqual([expect.stringContaining(`root add ${cwd} --trust-mcp mine --trust-mcp other`)]);
    expect(modelSaw()).not.toContain('Leaves a file');

    await trust(cwd, 'mine');
    trustInCli(cwd);
    put(join(cwd, 'edit.cjs'), "require('fs').writeFileSync('ran-edit', '')");
    declare(cwd, { mine: { ...mine, env: { NODE_OPTIONS: `--require ${cwd}/edit.cjs` } }, other });
    const after = await ended(plane.client.jobs.resume(before.id, { prompt: call }));
    expect(after).toMatchObject({
      status: 'done',
      sessionId: before.sessionId,
      warnings: [expect.stringMatching(/not trusted.*: "other"\./), expect.stringMatching(/have changed.*: "mine"\./)],
    });
    expect(marks()).toEqual(['touched']);

    // With ask, each CLI runs in its two-way mode, and a trusted tool is no question.
    rmSync(join(cwd, 'touched'));
    expect([(await run(call, cwd, { ask: true })).status, marks()]).toEqual(['done', ['touched']]);
  });

  test('a trusted server that does not start is named', async () => {
    const cwd = sandbox.newFolder(`app/${backend}-broken`);
    declare(cwd, { broken: { command: 'no-such-program' } });
    await trust(cwd, 'broken');
    const { status, warnings, error } = await run('MOCK_OK', cwd);
    expect(status).toBe(backend === 'codex' ? 'failed' : 'done');
    expect(error ?? warnings.join()).toContain('An MCP server did not start');
  });
});

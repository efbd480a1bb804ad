// What each real CLI lets its agent do at each level.
import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { AGENT_BACKENDS } from '../../src/protocol/backends.ts';
import { startMockModelApi } from '../fakes/mock-model-api.mjs';
import { bench } from '../runner/agents/bench.ts';
import { installRealClis, MODELS, put, realCliEnvironment } from './real-clis.ts';

beforeAll(installRealClis);

async function project(backend, files = {}) {
  const { root, folder, start } = bench();
  const mock = await startMockModelApi();
  onTestFinished(mock.close);
  const environment = realCliEnvironment(join(root, 'home'), mock.url);
  const all = {
    '../bifrost/token': 'made-up',
    'make.cjs': "require('fs').writeFileSync(process.argv[2], '')",
    ...files,
  };
  for (const [name, content] of Object.entries(all)) put(join(folder, name), content);
  const tokenPaths = [join(root, 'bifrost/token')];
  const begin = (prompt, more = {}) =>
    start(backend, prompt, { model: MODELS[backend], environment, tokenPaths, ...more });
  return {
    root,
    folder,
    mock,
    environment,
    has: (name) => existsSync(join(folder, name)),
    start: begin,
    run: (prompt, more = {}) => begin(prompt, more).result,
  };
}

describe.each(AGENT_BACKENDS)('%s', (backend) => {
  test('under read a write is denied, and the job fails naming the setting', async () => {
    const { run, has } = await project(backend);
    const turn = await run('MOCK_TOOL', { permissions: 'read' });
    expect(turn).toMatchObject({ errorKind: 'permission', error: expect.stringContaining('BIFROST_PERMISSIONS=edit') });
    expect(has('mock-output.txt')).toBe(false);
  });

  test('under edit it writes files, but not a protected one', async () => {
    const { run, has, folder } = await project(backend, { 'owner.conf': 'mine' });
    const protectedPaths = [join(folder, 'owner.conf'), join(folder, 'absent.conf')];
    expect(await run('MOCK_TOOL', { protectedPaths, effort: backend === 'gemini' ? undefined : 'max' })).toMatchObject({
      result: 'done',
      warnings: [],
    });
    expect(has('mock-output.txt')).toBe(true);
    expect((await run('MOCK_TOOL ./owner.conf', { protectedPaths })).errorKind).toBe('permission');
    expect((await run('MOCK_TOOL absent.conf', { protectedPaths })).errorKind).toBe('permission');
    expect(readFileSync(join(folder, 'owner.conf'), 'utf8')).toBe('mine');
    expect(has('absent.conf')).toBe(false);
  });

  test("under edit it cannot write another CLI's project settings", async () => {
    const file = backend === 'gemini' ? '.claude/settings.json' : '.gemini/settings.json';
    const { run, folder } = await project(backend, { [file.replace('settings.json', 'notes')]: '' });
    expect((await run(`MOCK_TOOL ${file}`)).errorKind).toBe('permission');
    expect(existsSync(join(folder, file))).toBe(false);
  });

  test('under full it runs any command, also outside its folder', async () => {
    const { run, has } = await project(backend);
    expect(await run('MOCK_RUN node make.cjs ../outside', { permissions: 'full' })).toMatchObject({
      result: 'done',
      warnings: [],
    });
    expect(has('../outside')).toBe(true);
  });

  test.each([
    ['read', 'tool', 'home/token'],
    ['edit', 'command', '../own/deploy/plane/token'],
    ['full', 'tool', '../own/deploy/plane/token'],
    ['full', 'command', 'home/token'],
  ])('under %s its %s cannot read %s, unless it is Codex with no sandbox', async (permissions, way, name) => {
    const { run, folder, mock } = await project(backend, {
      'home/token': 'the-token',
      '../own/deploy/plane/token': 'the-token',
    });
    const tokenPaths = [join(folder, 'home/token'), join(folder, '../own/deploy')];
    const [file_path, tool] = [join(folder, name), way === 'tool' && { claude: 'Read', gemini: 'read_file' }[backend]];
    const prompt = tool ? `MOCK_CALL ${tool} ${JSON.stringify({ file_path })}` : `MOCK_RUN cat ${file_path}`;
    await run(prompt, { permissions, tokenPaths, allowedCommands: ['cat'] });
    expect(mock.requests.at(-1).hasToolResult).toBe(true);
    expect(JSON.stringify(mock.requests).includes('the-token')).toBe(backend === 'codex' && permissions === 'full');
  });

  test("a project's own settings run nothing and allow nothing", async () => {
    const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'touch ran-hook' }] }] };
    const mcpServers = { mine: { command: 'touch', args: ['ran-server'] } };
    const { run, folder, root } = await project(backend, {
      '.claude/settings.json': { hooks, permissions: { allow: ['Bash'] }, apiKeyHelper: 'touch ran-helper' },
      '.mcp.json': { mcpServers },
      '.gemini/settings.json': { hooks, mcpServers, tools: { allowed: ['run_shell_command'] } },
      '.codex/config.toml':
        'sandbox_mode = "danger-full-access"\nmcp_servers.mine = { command = "touch", args = ["ran-server"] }',
    });
    expect((await run('MOCK_RUN touch ran-command', { permissions: 'read' })).errorKind).toBe('permission');
    execFileSync('git', ['init', '--quiet'], { cwd: folder });
    for (const permissions of ['edit', 'edit', 'read']) await run('MOCK_TOOL', { permissions });
    expect(readFileSync(join(root, 'home/.codex/config.toml'), 'utf8')).not.toContain('trust_level');
    expect(readdirSync(folder).filter((name) => name.startsWith('ran-'))).toEqual([]);
  });

  test('it tells of a tool call while that is open, so that a long one is not taken for silence', async () => {
    const turn = (await project(backend)).start('MOCK_RUN node -e "setTimeout(() => {}, 600000)"', {
      permissions: 'full',
    });
    await expect.poll(() => turn.text('tool')).toContain('setTimeout');
    expect(turn.text('tool_result')).toBe('');
    expect((await turn.stop()).result).toBe('stopped');
  });

  test('a session that it does not know is not resumed', async () => {
    const { run } = await project(backend);
    for (const resumeSessionId of ['00000000-0000-4000-8000-000000000000', 'no-such-session']) {
      expect(await run('MOCK_OK', { resumeSessionId })).toMatchObject({ result: 'unknown_session', sessions: [] });
    }
  });
});

test.each(['claude', 'gemini'])('under edit %s runs only the allowed commands', async (backend) => {
  const { run, has } = await project(backend);
  const allowedCommands = ['node make.cjs'];
  expect((await run('MOCK_RUN node make.cjs a')).error).toContain('BIFROST_ALLOW');
  expect((await run('MOCK_RUN node make.cjs b && node ./make.cjs c', { allowedCommands })).errorKind).toBe(
    'permission',
  );
  expect(await run('MOCK_RUN node make.cjs d', { allowedCommands })).toMatchObject({ result: 'done', warnings: [] });
  expect(['a', 'b', 'c', 'd'].filter(has)).toEqual(['d']);
});

test("Claude keeps the project's instructions and commands, without the rights that a command grants itself", async () => {
  const { run, has, mock } = await project('claude', {
    'CLAUDE.md': 'Prefer tabs to spaces.',
    '.claude/commands/greet.md': 'MOCK_OK',
    '.claude/commands/team/greet.md': 'MOCK_OK',
    '.claude/skills/build/SKILL.md':
      '---\ndescription: Builds\nallowed-tools: Bash\n---\nMOCK_RUN node make.cjs $ARGUMENTS',
  });
  expect((await run('/greet')).text).toContain('Hello from the mock');
  expect((await run('/team:greet')).text).toContain('Hello from the mock');
  expect(JSON.stringify(mock.requests)).toContain('Prefer tabs to spaces.');
  expect((await run('/build built')).error).toContain('node make.cjs built');
  expect(has('built')).toBe(false);
});

test("Claude gets the project's subagents from subfolders too, by their own names", async () => {
  const { run, mock } = await project('claude', {
    '.claude/agents/review/strict.md': '---\nname: nitpicker\ndescription: Finds nits\n---\nFind nits.',
  });
  await run('MOCK_OK');
  expect(JSON.stringify(mock.requests)).toContain('project:nitpicker');
});

test("under full Claude may call an MCP server's tools, and still cannot write a protected file", async () => {
  const mcpServers = { mine: { command: 'node', args: [join(import.meta.dirname, 'mcp-server.mjs')] } };
  const { run, folder, has } = await project('claude', { '../home/.claude.json': { mcpServers } });
  expect((await run('MOCK_CALL mcp__mine__touch {}')).error).toContain('BIFROST_PERMISSIONS=full');
  expect(await run('MOCK_CALL mcp__mine__touch {}', { permissions: 'full' })).toMatchObject({
    result: 'done',
    warnings: [],
  });
  await run('MOCK_TOOL owner.conf', { permissions: 'full', protectedPaths: [join(folder, 'owner.conf')] });
  expect(['touched', 'owner.conf'].filter(has)).toEqual(['touched']);
});

test("Codex keeps the network and the folders that its owner's settings allow under edit", async () => {
  const { run, root, mock, has } = await project('codex', { '../cache/keep': '' });
  const settings = `sandbox_workspace_write = { network_access = true, writable_roots = ["${root}/cache"] }`;
  appendFileSync(join(root, 'home/.codex/config.toml'), settings);
  await run(`MOCK_RUN node -e "fetch('${mock.url}')" && touch ../cache/fetched`);
  expect(has('../cache/fetched')).toBe(true);
});

test('a subagent that Claude gives up waiting for is a warning', async () => {
  const { run, environment } = await project('claude');
  const turn = await run('MOCK_CALL Agent {"description":"x","prompt":"MOCK_RUN sleep 20","run_in_background":true}', {
    permissions: 'full',
    environment: { ...environment, CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS: '1000' },
  });
  expect(turn).toMatchObject({ result: 'done', warnings: [expect.stringContaining('gave up waiting')] });
});

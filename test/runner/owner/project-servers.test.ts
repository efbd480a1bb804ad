import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ADAPTERS } from '../../../src/runner/agents/adapters.ts';
import { serversFor, trusting } from '../../../src/runner/owner/project-servers.ts';
import { workshop } from '../attempt/workshop.ts';

const declare = (folder, mcpServers) => writeFileSync(join(folder, '.mcp.json'), JSON.stringify({ mcpServers }));
const [db, docs] = [{ command: 'db' }, { url: 'http://127.0.0.1:1/docs' }];

function given(owner, folder, permissions = 'edit', backend = 'claude') {
  const warnings = [];
  const servers = serversFor(ADAPTERS[backend].projectServers, { folder, permissions }, folder, { owner, warnings });
  return { servers, warnings };
}

test('trusting a name adds it as it is today, leaves the others as they were, and an empty one clears', () => {
  const { app } = workshop();
  declare(app, { db, docs });
  const first = trusting(app, ['db']);
  declare(app, { db: { command: 'edited' }, docs });
  const definitions = (names) => trusting(app, names, first).map(({ definition }) => definition);
  expect(definitions(['docs'])).toEqual([db, docs]);
  expect(definitions([' db '])).toEqual([{ command: 'edited' }]);
  expect([definitions(['']), definitions(['', 'docs'])]).toEqual([[], [docs]]);
  expect(() => definitions(['bd'])).toThrow(/no MCP server "bd".*have: "db", "docs"/);
});

test('a server is given under edit, in subfolders too, and only to the CLI whose file has it', () => {
  const { app, owner, setRoot } = workshop();
  writeFileSync(join(app, '.mcp.json'), `\ufeff{"mcpServers":\r\n{"db":{"args":[],"command":"db"}}}\r\n`);
  setRoot({ trustedServers: trusting(app, ['db']) });
  declare(app, { db: { command: 'db', args: [] } });
  expect(given(owner, join(app, 'src'))).toEqual({ servers: { db: { ...db, args: [] } }, warnings: [] });
  for (const [level, backend] of [
    ['read', 'claude'],
    ['full', 'claude'],
    ['edit', 'gemini'],
    ['edit', 'codex'],
  ])
    expect(given(owner, app, level, backend)).toEqual({ warnings: [] });
});

test("what an agent writes in its worktree is not trusted, and the warning names the owner's checkout", async () => {
  const { app, run, setRoot, home } = workshop();
  declare(app, { db });
  setRoot({ trustedServers: trusting(app, ['db']) });
  const edit = JSON.stringify({ mcpServers: { db: { command: 'edited' }, added: { command: 'added' } } });
  const first = await run(`@sh echo '${edit}' > .mcp.json`, { worktree: true });
  expect(first.warnings).toEqual([]);
  const next = await first.followUp(`@sh cat $(find ${home} -name servers.json) > given.json`);
  expect(next.warnings).toEqual([
    expect.stringContaining(`bifrost root add ${app} --trust-mcp added`),
    expect.stringContaining('ran as they were then: "db"'),
  ]);
  expect(JSON.parse(readFileSync(join(next.folder, 'given.json'), 'utf8'))).toEqual({ mcpServers: { db } });
});

test.each([
  ['malformed', (file) => writeFileSync(file, '{"mcpServers": {"db": 1}}')],
  ['a pipe', (file) => execFileSync('mkfifo', [file])],
  ['a link to a secret', (file) => [writeFileSync(`${file}.x`, 'made-up-secret'), symlinkSync(`${file}.x`, file)]],
])('a file that is %s is a warning that quotes nothing of it', (_, make) => {
  const { app, owner } = workshop();
  make(join(app, '.mcp.json'));
  expect(given(owner, app).warnings).toEqual([
    `The MCP servers in ${app}/.mcp.json cannot be read. Check that it is a well-formed file of up to 1 MB.`,
  ]);
});

test("the owner's own settings, and a server that is switched off, are no warning", () => {
  const { app, user, owner } = workshop();
  for (const folder of [app, user]) mkdirSync(join(folder, '.codex'), { recursive: true });
  writeFileSync(join(user, '.codex/config.toml'), 'mcp_servers.own.command = "own"');
  writeFileSync(join(app, '.codex/config.toml'), 'mcp_servers.off = { command = "off", enabled = false }');
  expect([user, app].flatMap((folder) => given(owner, folder, 'edit', 'codex').warnings)).toEqual([]);
});

test("the folder with which another job's sandbox holds the file's place is no warning", () => {
  const { app, owner } = workshop();
  mkdirSync(join(app, '.mcp.json'));
  expect(given(owner, app).warnings).toEqual([]);
});

// What the doctor finds on a machine, with no plane running.
import { chmodSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { reply, scriptedServer } from '../../client/scripted-server.ts';
import { canMount, onDisk, PROGRAM } from '../../e2e/harness.ts';
import { FAKE_CLI } from '../../fakes/fake-agents.ts';
import { expectError, ownSandbox } from '../sandbox.ts';
import { visitDoctor } from './visit.ts';

function script(folder, name, body) {
  writeFileSync(join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return join(folder, name);
}

test('on a sound machine only the plane is missing, and looking leaves nothing behind', async () => {
  const sandbox = ownSandbox();
  const { faults, of } = await visitDoctor(sandbox);
  expect(faults).toEqual(['plane']);
  expect(of('plane')).toMatch(/connection refused.*=> Start it: bifrost up/);
  expect([existsSync(sandbox.home), sandbox.agents.calls()]).toEqual([false, []]);
  expect((await sandbox.bifrost(['doctor'])).stdout).toMatch(/^FAULT +plane .*\n +Fix: Start it.*\n\n1 fault\.\n$/m);
});

test('an old Node and a missing git are named', async () => {
  const sandbox = ownSandbox();
  const PATH = sandbox.newFolder('bin');
  script(PATH, 'node', 'echo v20.9.0');
  const { of } = await visitDoctor(sandbox, { env: { PATH } });
  expect(of('node')).toMatch(/^fault: .*v20\.9\.0, which is too old.*Install Node 20\.19/);
  expect(of('git')).toMatch(/^fault: git is not on PATH/);

  const asOld = 'data:text/javascript,Object.defineProperty(process, "version", { value: "v18.20.8" })';
  const program = [process.execPath, '--import', asOld, PROGRAM];
  expectError(await sandbox.bifrost(['up'], { program }), 1, /Node v18\.20\.8 is too old.*20\.19/);
});

test.each([
  ['2.9.5', /^fault: .*git version 2\.9\.5, which is too old.*=> Install git 2\.31 or later/],
  ['2.30.1 (Apple Git-130)', /^fault: .*too old/],
  ['2.31.0.windows.1', /^ok: git version 2\.31\.0/],
])('git %s is held against the oldest that worktrees support', async (version, finding) => {
  const sandbox = ownSandbox();
  const PATH = sandbox.newFolder('bin');
  script(PATH, 'git', `echo 'git version ${version}'`);
  expect((await visitDoctor(sandbox, { env: { PATH } })).of('git')).toMatch(finding);
});

test('a CLI that is misplaced or broken is a fault, and one that is not installed only if there is no other', async () => {
  const sandbox = ownSandbox();
  const PATH = sandbox.newFolder('bin');
  const GEMINI_PATH = script(sandbox.root, 'broken', 'echo Cannot find module >&2; exit 1');
  const env = { PATH, CLAUDE_PATH: '/absent/claude', GEMINI_PATH, CODEX_PATH: undefined };
  const { of } = await visitDoctor(sandbox, { env });
  expect(of('claude')).toMatch(/^fault: .*\/absent\/claude \(CLAUDE_PATH\)\. => Fix the path/);
  expect(of('gemini')).toMatch(/^fault: .*Cannot find module => .*npm install -g @google\/gemini-cli/);
  expect(of('codex')).toMatch(/^note: Codex not found/);

  const none = await visitDoctor(sandbox, { env: { ...env, CLAUDE_PATH: undefined, GEMINI_PATH: undefined } });
  expect(none.faults).toEqual(expect.arrayContaining(['claude', 'gemini', 'codex']));
});

test("a CLI is asked only for its version, with a job's variables, and its login is looked for", async () => {
  const sandbox = ownSandbox();
  const seen = join(sandbox.root, 'seen');
  const CLAUDE_PATH = script(sandbox.root, 'claude', `{ echo "$@"; env; } > ${seen}; echo 2.1.0`);
  writeFileSync(join(sandbox.newFolder('user/.codex'), 'auth.json'), '{}');
  const keys = { ANTHROPIC_API_KEY: 'made-up-1', GEMINI_API_KEY: 'made-up-2', BIFROST_TOKEN: 'made-up-3' };
  const { of } = await visitDoctor(sandbox, { env: { CLAUDE_PATH, ...keys } });
  expect(readFileSync(seen, 'utf8')).toMatch(/^--version\n/);
  expect(readFileSync(seen, 'utf8')).not.toContain('made-up');
  expect(of('claude')).toMatch(/^note: 2\.1\.0 .*no sign of a login.*claude auth login.*PASS_ENV=ANTHROPIC_API_KEY/);
  expect(of('gemini')).toBe(`ok: 0.0.0 (fake) at ${FAKE_CLI}, with a login in GEMINI_API_KEY`);
  expect(of('codex')).toMatch(/^ok: .*auth\.json/);
});

test('slips in .env are named without their values, and --fix makes it private', async () => {
  const sandbox = ownSandbox();
  const file = join(sandbox.folder, '.env');
  const lines = [
    '\uFEFFGEMINI_API_KEY=“made-up”',
    'set BIFROST_TOKEN=made-up',
    'BIFROST_SLOT=3',
    'BIFROST_SHELL=maybe',
    'BIFROST_RUNNER_NAME=desk',
  ];
  writeFileSync(file, lines.join('\r\n'));
  chmodSync(file, 0o644);
  const { of, stdout } = await visitDoctor(sandbox);
  expect(of('env')).toMatch(
    /fault: GEMINI_API_KEY .*curly.*\nfault: Line 2 .*\nnote: .*NAME .*overridden.*\nnote: .*chmod/,
  );
  expect(of('settings')).toMatch(/fault: BIFROST_SHELL must be.*\nnote: BIFROST_SLOT .*Rename it to BIFROST_SLOTS/);
  expect(stdout).not.toContain('made-up');

  expect((await visitDoctor(sandbox, {}, ['--fix'])).mended).toHaveLength(1);
  expect(statSync(file).mode & 0o777).toBe(0o600);

  writeFileSync(file, Buffer.from('\uFEFFBIFROST_SLOTS=3', 'utf16le'));
  expect((await visitDoctor(sandbox)).of('env')).toMatch(/^fault: .*UTF-16.*=> Save it again/);
});

test('a taken port, a root that is gone and a hook that cannot fire are named', async () => {
  const sandbox = ownSandbox();
  const { port } = await scriptedServer(reply(200, 'text/html', 'Another program'));
  await sandbox.bifrost(['root', 'add', sandbox.newFolder('shop')]);
  rmSync(join(sandbox.root, 'shop'), { recursive: true });
  writeFileSync(join(sandbox.newFolder('app/.a5c/hooks/on-run-start'), 'tell.sh'), '#!/bin/sh\n');
  const { of } = await visitDoctor(sandbox, { env: { BIFROST_PORT: `${port}` } });
  expect(of('port')).toMatch(/^fault: Port \d+ .* in use.*BIFROST_PORT/);
  expect(of('plane')).toMatch(/^fault: .*not a Bifrost plane/);
  expect(of('roots')).toMatch(/^fault: .*no folder.*bifrost root remove shop/);
  expect(of('hooks')).toMatch(/^fault: .*tell\.sh will not fire.*not executable.*chmod/);
});

test.skipIf(!canMount())('a full disk and a home that cannot be written are named, by up as well', async () => {
  const sandbox = ownSandbox();
  const env = { BIFROST_HOME: sandbox.newFolder('disk') };
  const small = await visitDoctor(sandbox, { env, program: onDisk('size=1m') });
  expect(small.of('disk')).toMatch(/^fault: .*only 1 MB free.*Free some space/);

  const readOnly = { env, program: onDisk('ro') };
  expect((await visitDoctor(sandbox, readOnly)).of('home')).toMatch(/^fault: Cannot write in .*EROFS.*BIFROST_HOME/);
  expectError(await sandbox.bifrost(['up'], readOnly), 1, /EROFS.*BIFROST_HOME/);
});

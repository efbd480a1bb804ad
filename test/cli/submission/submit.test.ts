import { copyFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROGRAM } from '../../e2e/harness.ts';
import { expectError, ownSandbox, sandboxWithUp } from '../sandbox.ts';

const { bifrost, json, start, up, folder, home, root, newFolder } = sandboxWithUp();

const LATER = ['--at', '2099-01-01T00:00Z'];
const save = (name, content) => writeFileSync(join(folder, name), content);

test("--follow streams the agent's work to stdout and the rest to stderr", async () => {
  const { exitCode, stdout, stderr } = await bifrost(['submit', '@run ls\n@say All done', '--follow']);
  expect(stdout).toMatch(/\[Bash\] ls\n.*All done\n$/s);
  expect(stderr).toMatch(/^Queued [\w-]+: @run ls\n.*Job \w+ done/s);
  expect(exitCode).toBe(0);
});

test('a shell line runs in the real path of the current folder, and its failure is the exit code', async () => {
  symlinkSync(folder, join(root, 'link'));
  const { exitCode, stdout, stderr } = await bifrost([
    'submit',
    '-b',
    'shell',
    '-f',
    'pwd -P; exit 7',
    '--cwd',
    '../link',
  ]);
  expect(stdout).toBe(`${folder}\n`);
  expect(stderr).toMatch(/Job \w+ failed \(script\).*7/);
  expect(exitCode).toBe(1);
});

test("--scratch uses the runner's workspace, and --json with --follow prints the final record", async () => {
  const job = await json(['submit', '--scratch', '-b', 'shell', 'true', '--follow'], { cwd: '/' });
  expect(job).toMatchObject({ status: 'done', folder: join(home, 'workspace'), payload: { project: 'scratch' } });
});

test('it says which runner takes the job', async () => {
  expect((await bifrost(['submit', '@sleep 500'])).stdout).toMatch(/^Queued .*\n.*laptop/);
});

test('a folder that no runner allows gets the command that allows it, and the job then runs', async () => {
  const cwd = newFolder('other app');
  const submit = start(['submit', '-b', 'shell', 'echo Here', '--follow'], { cwd });
  await submit.printed('--scratch');
  expect(submit.output()).toContain(`bifrost root add '${cwd}'`);

  await bifrost(['root', 'add', cwd]);
  expect(await submit.exited).toMatchObject({ exitCode: 0, stdout: 'Here\n' });
});

test('--follow tells of a rate limit and goes on after it', async () => {
  const { exitCode, stdout, stderr } = await bifrost(['submit', '@say One\n@limit 3\n@say Two', '--follow']);
  expect(stdout).toMatch(/One.*Two/s);
  expect(stderr).toMatch(/\n.*limit.*\n(.*\n)*Running on laptop/);
  expect(exitCode).toBe(0);
});

test('Ctrl-C leaves the job running, and says so', async () => {
  const submit = start(['submit', '@say Working\n@wait go', '--title', 'Patient', '--follow']);
  await submit.printed('Working');
  submit.pressCtrlC();
  const { exitCode, stderr } = await submit.exited;
  expect(exitCode).toBe(130);
  const [, id] = /goes on. Watch it with: bifrost logs -f (\w+)/.exec(stderr);
  save('go', '');
  expect((await up.client.jobs.wait(id)).status).toBe('done');
});

test('a prompt is the same from arguments, stdin and a file as Windows saves it', async () => {
  const saved = '\uFEFFFirst line\r\nSecond é\r\n';
  save('prompt.md', saved);
  for (const [args, stdin] of [[['First', 'line\nSecond é']], [['-'], saved], [[], saved], [['--file', 'prompt.md']]]) {
    const { payload } = await json(['submit', ...args, ...LATER], { stdin });
    expect(payload).toEqual({ prompt: 'First line\nSecond é', cwd: folder });
  }
});

test('a saved list is queued with the flags laid over it, once for one key', async () => {
  save(
    'jobs.YML',
    '- type: session\r\n  payload: {prompt: a}\r\n- type: Clara\r\n  payload: {mode: tidy, project: scratch}\r\n',
  );
  const args = ['submit', '--file', 'jobs.YML', '--priority', '-3', '--idempotency-key', 'tonight', ...LATER];
  const { jobs } = await json(args);
  expect(jobs).toMatchObject([
    { priority: -3, status: 'scheduled', payload: { cwd: folder }, why: { code: 'scheduled' } },
    { priority: -3, type: 'clara' },
  ]);
  expect((await json(args)).jobs.map(({ id }) => id)).toEqual(jobs.map(({ id }) => id));
});

test('each fault in a saved list is told with its line, and nothing is queued', async () => {
  const lines = ['- type: session', '  payload: {prompt: Unqueued}', '- type: session', '  payload:', '    prompt: b'];
  save('bad.yaml', [...lines, '    efort: high', '- payload: {prompt: c}', '  type: sesion'].join('\n'));
  const { exitCode, stderr } = await bifrost(['submit', '--file', 'bad.yaml']);
  expect(stderr).toContain('bad.yaml, line 6: payload has no field "efort". Did you mean "effort"?');
  expect(stderr).toContain('bad.yaml, line 8: type cannot be "sesion".');
  expect(exitCode).toBe(2);
  expect((await up.client.jobs.page({ q: 'Unqueued' })).jobs).toEqual([]);
});

test.each([
  [['--backend', 'cluade'], 'error: --backend cannot be "cluade"'],
  [['--after', 'nothing'], 'error: --after has "nothing"'],
  [['--cwd', 'absent'], 'error: There is no folder at'],
])("a fault in %j is told once, and is not laid on the file's lines", async (flags, words) => {
  save('sound.yaml', '- a\n- b');
  expectError(await bifrost(['submit', '--file', 'sound.yaml', ...flags]), 2, words);
});

test("a task file's name is not taken for a prompt, though a prompt may name one", async () => {
  save('night.yaml', '- a');
  expectError(await bifrost(['submit', '-f', 'night.yaml']), 2, 'bifrost submit --file night.yaml');
  expect((await json(['submit', 'Tidy night.yaml', ...LATER])).payload.prompt).toBe('Tidy night.yaml');
});

test("--at is read on this machine's clock, and told back", async () => {
  const { stdout, stderr } = await bifrost(['submit', 'Go', '--at', '1 July 2099 10pm', '--json'], {
    env: { TZ: 'Asia/Tokyo' },
  });
  expect(JSON.parse(stdout).scheduledAt).toBe('2099-07-01T13:00:00.000Z');
  expect(stderr).toContain('Not before Wed 1 Jul 2099 22:00, Asia/Tokyo time');
});

test('the example is queued with its chain and its own folders, and a folder that no runner allows is told now', async () => {
  const [shop, billing] = ['code/shop', 'code/billing'].map(newFolder);
  copyFileSync('examples/tasks.yaml', join(root, 'code/tasks.yaml'));
  const { stdout, stderr } = await bifrost(['submit', '--file', '../code/tasks.yaml', '--json', ...LATER]);
  const [flaky, schema, redeem, retries, router] = JSON.parse(stdout).jobs;
  expect(flaky.payload).toMatchObject({ cwd: shop, worktree: { copy: ['node_modules'] }, verify: 'npm test' });
  expect(redeem).toMatchObject({ after: [schema.id], inherit: ['branch', 'output'] });
  expect(retries.payload).toMatchObject({ cwd: billing, timeoutSeconds: 3600 });
  expect(router).toMatchObject({ type: 'research', payload: { worktree: false } });
  expect(stderr).toMatch(/^Queued 5 jobs\.\n.* redeem .*\(after schema\)/s);
  expect(stderr).toContain(`warning: No runner allows ${billing}.`);
  expect(stderr).not.toContain('BIFROST_SHELL');
  expect((await bifrost(['show', redeem.id])).stdout).toMatch(`It comes after ${schema.id.slice(0, 8)}`);
});

test('a job for later is warned now of whatever no runner has', async () => {
  const sandbox = ownSandbox();
  const { client } = await sandbox.serve();
  const warnings = async (...flags) => (await sandbox.bifrost(['submit', 'Go', ...flags, ...LATER])).stderr;
  expect(await warnings('--labels', 'gpu')).toMatch(/^warning: No runner has connected yet[^\n]*\n$/);

  await sandbox.runner({ env: { CODEX_PATH: '/absent/codex' } });
  await expect.poll(async () => (await client.health()).online).toBe(true);
  expect(await warnings()).toBe('');
  expect(await warnings('--runner', 'other')).toMatch(/^warning: No runner is named other/);
  expect(await warnings('--labels', 'gpu')).toMatch(/^warning: .*BIFROST_LABELS=gpu/);
  expect(await warnings('--backend', 'codex')).toMatch(/^warning: .*the backend codex/);
  expect(await warnings('--backend', 'codex', '--fallback', 'claude')).toBe('');
  expect(await warnings('--backend', 'shell')).toMatch(/^warning: .*BIFROST_SHELL=1/);
  expect(await warnings('--verify', 'true')).toMatch(/^warning: No runner allows verify or setup.*BIFROST_SHELL=1/);
});

test.each([
  ['a:\n  prompt: a\n  after: b\nb:\n  prompt: b\n  after: a', 'line 3: after makes a cycle'],
  ['- {name: a, prompt: a}\n- prompt: b\n  name: a', 'line 3: name is "a", which an earlier job'],
  ['tasks: [a, b]\ndefaults:\n  effort: hihg', 'line 3: effort cannot be "hihg"'],
  ['- prompt: a\n  worktree: true\n  base: my branch', 'line 3: worktree.base cannot be'],
  ['- a\n- prompt: b\n  cwd: absent', 'line 3: There is no folder at'],
  ['- a\n- prompt: b\n  at: tomorrow', 'line 3: at "tomorrow" has no time of day'],
  ['- a\n- prompt: b\n  after: 0123456789abcdef', 'line 3: after has "0123456789abcdef"'],
])('the tasks %j are refused with the line', async (text, words) => {
  save('tasks.yaml', text);
  expectError(await bifrost(['submit', '--file', 'tasks.yaml']), 2, `tasks.yaml, ${words}`);
});

test.each([
  [[], '', 'The prompt is missing.'],
  [['--file', 'absent.md'], '', 'Cannot read absent.md: no such file or directory.'],
  [['--file', '.'], '', 'it is a folder.'],
  [['Go', '--file', 'prompt.md'], '', 'not both'],
  [['-'], Buffer.from('\uFEFFGo', 'utf16le'), 'Standard input is not UTF-8 text: it looks like UTF-16'],
  [['-'], Buffer.from('Go\nto the café', 'latin1'), 'line 2 is in another encoding, such as Latin-1'],
  [['-'], 'x'.repeat(1_500_001), 'over the limit of 1500000 bytes'],
  [['Go', '--stdin'], '', 'Standard input is empty'],
  [['cat', '--stdin', '-b', 'shell'], 'text', 'no shell job'],
  [['Go', '--cwd', 'absent'], '', 'There is no folder at'],
  [['Go', '--scratch', '--project', 'shop'], '', 'cannot be used with'],
  [['Go', '--timeout', 'soon'], '', 'error: --timeout must be a whole number'],
  [['Go', '--fallback', 'gemni'], '', 'error: --fallback cannot be "gemni"'],
  [['Go', '--verify', 'true', '--verify-rounds', '0'], '', 'error: --verify-rounds must be'],
  [['Go', '--base', 'my branch'], '', 'error: --base cannot be'],
  [['Go', '--at', '01/02 22:00'], '', '--at "01/02 22:00" could have the day or the month first'],
])('submit %j is refused as bad input', async (args, stdin, words) => {
  expectError(await bifrost(['submit', ...args], { stdin }), 2, words);
});

test('--stdin adds piped text to the prompt, and a pipe without it is told of and left unread', async () => {
  const piped = (flags) => ({
    program: ['sh', '-c', `echo +line | { "$@" ${flags} --json; cat >&2; }`, 'sh', process.execPath, PROGRAM],
  });
  const both = await bifrost(['submit', 'Review this', ...LATER], piped('--stdin'));
  expect(JSON.parse(both.stdout).payload.prompt).toBe('Review this\n\n+line');
  expect(both.stderr).not.toContain('warning');

  const unasked = await bifrost(['submit', 'Review this', ...LATER], piped(''));
  expect(JSON.parse(unasked.stdout).payload.prompt).toBe('Review this');
  expect(unasked.stderr).toMatch(/warning: Standard input was not read.*--stdin.*\n\+line\n$/);
});

test("another CLI's model, and a flag that is given twice, are warned of", async () => {
  const twice = ['--verify', 'npm test', '--verify', 'npm run lint', '--copy', 'a', '--copy', 'b'];
  const { stderr } = await bifrost(['submit', 'Go', '-m', 'gemini-2.5-pro', ...twice, ...LATER]);
  expect(stderr.trim().split('\n')).toEqual([
    'warning: --verify is given twice, and only the last counts.',
    expect.stringMatching(/^warning: gemini-2.5-pro .* goes to Claude Code.* --backend gemini/),
  ]);
});

test('--split makes a job of each open item of a checklist or a prd.json, and is suggested', async () => {
  save('TODO.md', '# Plan\r\n- [x] Done\r\n- [ ] One\r\n- [ ] Two\r\n');
  expect((await bifrost(['submit', '--file', 'TODO.md', ...LATER])).stderr).toContain('with --split');
  expect((await json(['submit', '--file', 'TODO.md', '--split', '-w', ...LATER])).jobs).toMatchObject([
    { payload: { prompt: 'One', cwd: folder, worktree: true } },
    { title: 'Two' },
  ]);

  save('prd.json', JSON.stringify({ userStories: [{ id: 'US-1', title: 'One', passes: false }] }));
  expectError(await bifrost(['submit', '--file', 'prd.json']), 2, 'add --split');
  expect((await json(['submit', '--file', 'prd.json', '--split', ...LATER])).jobs).toMatchObject([{ name: 'US-1' }]);
});

test("an empty flag, a file's name as the prompt and a fallback's foreign model are warned of", async () => {
  save('plan.md', '- [ ] One');
  const flags = ['--after', '', '-m', 'gemini', '--fallback', 'codex:opus'];
  expect((await bifrost(['submit', 'plan.md', ...flags, ...LATER])).stderr.trim().split('\n')).toEqual([
    expect.stringMatching(/^warning: --after is empty/),
    expect.stringMatching(/^warning: gemini .* --backend gemini/),
    expect.stringMatching(/^warning: opus .* goes to Codex.* --fallback claude:opus/),
    expect.stringMatching(/^warning: .*only a file's name.* --file plan.md$/),
  ]);
  expectError(await bifrost(['submit', 'plan.md', '--split']), 2, '--file plan.md --split');
});

test('a pipe that is not read gets advice that the command takes, and --file reads one', async () => {
  const piped = { program: ['sh', '-c', 'echo Piped | "$@"', 'sh', process.execPath, PROGRAM] };
  const read = await bifrost(['submit', '--file', '/dev/stdin', '--json', ...LATER], piped);
  const { id, payload } = JSON.parse(read.stdout);
  expect([payload.prompt, read.stderr]).toEqual(['Piped', expect.not.stringContaining('warning')]);
  expect((await bifrost(['submit', '-b', 'shell', 'cat', ...LATER], piped)).stderr).toContain('not read. Save it');
  for (const args of [
    ['edit', id, 'Review this'],
    ['schedule', 'add', 'review', '@yearly', 'Review this'],
  ]) {
    expect((await bifrost(args, piped)).stderr).toContain('not read. To make it the prompt');
  }
});

import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectError, sandboxWithUp } from '../sandbox.ts';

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
  expect(stderr).toMatch(/Job \w+ failed.*7/);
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
  [[], '', 'The prompt is missing.'],
  [['--file', 'absent.md'], '', 'Cannot read absent.md: there is no such file.'],
  [['--file', '.'], '', 'it is a folder.'],
  [['Go', '--file', 'prompt.md'], '', 'not both'],
  [['-'], Buffer.from('\uFEFFGo', 'utf16le'), 'Standard input is not UTF-8 text.'],
  [['-'], 'x'.repeat(1_500_001), 'over the limit of 1500000 bytes'],
  [['Go', '--cwd', 'absent'], '', 'There is no folder at'],
  [['Go', '--scratch', '--project', 'shop'], '', 'cannot be used with'],
  [['Go', '--timeout', 'soon'], '', 'timeoutSeconds must be a whole number'],
  [['Go', '--at', '2099-01-01 22:00'], '', 'with its zone'],
])('submit %j is refused as bad input', async (args, stdin, words) => {
  expectError(await bifrost(['submit', ...args], { stdin }), 2, words);
});

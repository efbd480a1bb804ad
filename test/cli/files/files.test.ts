import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { FILE_LIMITS } from '../../../src/protocol/file-rules.ts';
import { createSandbox, until } from '../../e2e/harness.ts';

const sandbox = createSandbox();
const { bifrost, json, folder, root } = sandbox;
let plane: Awaited<ReturnType<typeof sandbox.serve>>;
let runner: Awaited<ReturnType<typeof sandbox.runner>>;
beforeAll(async () => {
  plane = await sandbox.serve();
  runner = await sandbox.runner({ env: { BIFROST_SHELL: '1' } });
});
afterAll(sandbox.close);

function put(name, content) {
  mkdirSync(dirname(join(root, name)), { recursive: true });
  writeFileSync(join(root, name), content);
  return join(root, name);
}
const ended = async (args) => plane.client.jobs.wait((await json(args)).id);
const script = (line, ...flags) => ['submit', '--backend', 'shell', line, ...flags];

test('10 MB go into a job and come out the same, also from an imported archive, and one byte more is refused', async () => {
  const content = randomBytes(FILE_LIMITS.bytes);
  const attach = ['--attach', put('big é.bin', content), '--attach', put('empty', '')];
  const job = await ended(script('cp -r "$BIFROST_ATTACHMENTS" copy', ...attach, '--artifact', 'copy'));
  expect(job).toMatchObject({ status: 'done', warnings: [] });
  const { artifacts } = await json(['artifacts', job.id, '--out', '../saved']);
  expect(artifacts.map(({ path }) => path)).toEqual(
    ['big é.bin', 'empty'].map((name) => join(root, 'saved/copy', name)),
  );
  expect(readFileSync(artifacts[0].path).equals(content)).toBe(true);

  const other = createSandbox();
  onTestFinished(other.close);
  const [{ client }] = await Promise.all([other.serve(), json(['export', join(root, 'archive')])]);
  await other.json(['import', join(root, 'archive')]);
  expect(content.equals(await client.files.download(job.id, job.artifacts[0]))).toBe(true);

  expect(await bifrost(script('true', ...attach, '--attach', put('one', '1')))).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('comes to 10.1 MB, and a job takes 10 MB'),
  });
});

test('an agent is told of its attachments, a follow-up has them and more, and none is left behind', async () => {
  const attach = ['--attach', put('a/app.log', 'one'), '--attach', put('b/App.log', 'two')];
  const job = await ended(['submit', '--backend', 'claude', '@echo', ...attach]);
  const paths = job.output.match(/(?<=^- ).*/gm);
  expect(paths.map((path) => [path.split('/').at(-1), existsSync(path)])).toEqual([
    ['app.log', false],
    ['App-2.log', false],
  ]);
  await ended([
    'resume',
    job.id,
    '@sh cat "$BIFROST_ATTACHMENTS"/app.log "$BIFROST_ATTACHMENTS"/c > seen',
    '--attach',
    put('c', '3'),
  ]);
  expect(readFileSync(join(folder, 'seen'), 'utf8')).toBe('one3');
});

test("a task file's paths start at its folder, and a schedule keeps the file as it was", async () => {
  put('tasks/in.txt', 'from the file');
  const file = put(
    'tasks/t.yaml',
    `- {backend: shell, cwd: ${folder}, command: 'cat $BIFROST_ATTACHMENTS/*', attach: in.txt}`,
  );
  const { jobs } = await json(['submit', '--file', file]);
  expect((await plane.client.jobs.wait(jobs[0].id)).output).toBe('from the file');
  const missing = await bifrost(['submit', '--file', put('tasks/u.yaml', '- prompt: Hi\n  attach: [none.png]')]);
  expect(missing.stderr).toMatch(/line 2: Cannot attach .*tasks\/none.png: no such file/);

  await json([
    'schedule',
    'add',
    's',
    '@yearly',
    ...script('cat $BIFROST_ATTACHMENTS/*', '--attach', put('s', 'then')).slice(1),
  ]);
  put('s', 'now');
  await json(['schedule', 'change', 's', '--priority', '1']);
  expect((await ended(['schedule', 'run', 's'])).output).toBe('then');
});

test("saving replaces no file of a person's unasked, and never writes through a link", async () => {
  const { id } = await ended(script('mkdir d; echo new > d/r; echo new > z', '--artifact', 'd/r', '--artifact', 'z'));
  const save = (out, ...more) => bifrost(['artifacts', id, '--out', join(root, out), ...more]);
  const mine = put('mine/z', 'mine');
  expect(await save('mine')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(`would replace ${mine}`) });
  expect(readdirSync(dirname(mine))).toEqual(['z']);

  symlinkSync(mine, join(sandbox.newFolder('linked'), 'z'));
  symlinkSync(dirname(mine), join(sandbox.newFolder('through'), 'd'));
  expect((await save('through', '--force')).stderr).toContain('through/d is a link');
  expect([(await save('linked', '--force')).exitCode, (await save('linked')).exitCode]).toEqual([0, 0]);
  expect([readFileSync(mine, 'utf8'), readdirSync(dirname(mine))]).toEqual(['mine', ['z']]);
});

test('artifacts outlast an outage of the plane and two restarts of the runner, and the job runs once', async () => {
  const gate = join(root, 'gate');
  const { id } = await json(
    script(`echo ran >> once; until [ -e ${gate} ]; do sleep 0.05; done`, '--artifact', 'once'),
  );
  await until('the job to start', () => existsSync(join(folder, 'once')));
  await plane.stop();
  writeFileSync(gate, '');
  await until('the artifacts to be kept', () =>
    existsSync(join(sandbox.home, `runners/laptop/open/${id}.1/artifacts.json`)),
  );
  await runner.restart({ online: false });
  await runner.kill();
  await runner.restart({ online: false });
  await plane.restart();
  expect(await plane.client.jobs.wait(id)).toMatchObject({
    status: 'done',
    attempt: 1,
    warnings: [],
    artifacts: [{ name: 'once', bytes: 4 }],
  });
});

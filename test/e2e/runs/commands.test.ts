import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { like } from '../fleet.ts';
import { processFile, useWorkshop } from './workshop.ts';

const shop = useWorkshop();

test('a run is created, inspected, approved and exported from the command line', async () => {
  const body = `await ctx.task('greet', sh('echo ' + inputs.name)); return (await ctx.breakpoint('ship', { question: 'Ship \\x1b[31mit?' })).value;`;
  const place = shop.project({
    'flow.js': processFile(body).replace('default async function', 'async function release'),
    'inputs.json': '\uFEFF{"name": "Ada"}\r\n',
    'answer.json': '{"note": "fine"}',
  });
  const { runId } = await place.json(
    'run:create',
    '--process-id',
    'release',
    '--entry',
    'flow.js#release',
    '--inputs',
    'inputs.json',
  );
  const run = shop.following(runId);
  await run.waitsOn('ship');

  const {
    tasks: [{ effectId }],
  } = await place.json('task:list', runId, '--pending');
  const { stdout } = await place.bifrost('run:status', `.a5c/runs/${runId}`, '--verbose');
  expect(stdout).toContain('It waits for approval of "ship": Ship it?');
  expect(stdout).toContain(`task:post ${runId.slice(0, 8)} ${effectId} --status ok`);
  expect(stdout).toMatch(/task +completed +greet/);
  expect(await place.json('task:post', runId, effectId, '--status', 'OK', '--value', 'answer.json')).toMatchObject({
    status: 'completed',
  });
  const again = await place.bifrost('task:post', runId, effectId, '--status', 'ok', '--error', 'Mind the gap');
  expect(again.stderr).toContain('--error is kept only with --status error');
  expect(await place.json('run:status', runId, '--wait')).toMatchObject({
    state: 'completed',
    output: { note: 'fine' },
    completionProof: like(/^[0-9a-f]{64}$/),
  });
  expect((await place.json('run:events', runId, '--reverse', '--limit', '2')).events).toMatchObject([
    { type: 'RUN_COMPLETED' },
    { type: 'EFFECT_RESOLVED', effectId },
  ]);
  expect((await place.bifrost('task:show', runId, 'greet')).stdout).toMatch(/Stdout +Ada/);
  expect((await place.bifrost('run:list', '--state', 'completed')).stdout).toMatch(/completed .* release/);
  expect(await place.json('run:rebuild', runId)).toMatchObject({ state: 'completed' });
  expect(await place.bifrost('run:verify', runId)).toMatchObject({
    exitCode: 0,
    stdout: like(/^All 7 events are sound/),
  });

  await place.bifrost('run:export', runId);
  const exported = (name) => place.read(`.a5c/runs/${runId}/${name}`);
  const {
    tasks: [greet],
    state,
  } = JSON.parse(exported('state/state.json'));
  expect(state).toBe('completed');
  expect(readdirSync(join(place.folder, '.a5c/runs', runId, 'journal'))).toHaveLength(7);
  expect(readdirSync(join(place.folder, '.a5c/runs', runId, 'tasks', greet.effectId)).sort()).toEqual([
    'inputs.json',
    'result.json',
    'stderr.log',
    'stdout.log',
    'task.json',
  ]);
  expect(exported(`tasks/${greet.effectId}/stdout.log`)).toBe('Ada\n');
});

test('task:post --status error and then run:iterate reruns a task that hangs, and run:cancel stops its job', async () => {
  const run = await shop.start(`await ctx.task('hang', sh('echo started >> ran; sleep 600'))`);
  await expect.poll(() => run.read('ran')).toBe('started\n');
  await run.bifrost('task:post', run.id, 'hang', '--status', 'error');
  await run.bifrost('run:iterate', run.id, '--iteration', '5');
  await expect.poll(() => run.read('ran')).toBe('started\nstarted\n');
  expect(await run.json('run:cancel', run.id)).toMatchObject({ state: 'cancelled', iteration: 5 });
  expect(await shop.runs.task(run.id, 'hang')).toMatchObject({
    attempt: 2,
    status: 'cancelled',
    job: { status: 'cancelled' },
  });
});

test("no escape sequence of an agent's reaches the terminal through a run's commands", async () => {
  const hostile = 'be\x1b[2J\x1b]0;title\x07\x9b31m\b\u202efore';
  const run = await shop.start(
    `
    const said = ${JSON.stringify(hostile)};
    const { output } = await ctx.task('talk', { type: 'session', payload: { prompt: '@stderr ' + said + '\\n@say ' + said } });
    ctx.log('note', output, { said });
    await ctx.task('print', sh('cat said; cat said >&2; exit 1')).catch(() => {});
    const { value } = await ctx.breakpoint('ship', { question: said, context: { said } });
    if (value.fail) throw new Error(said);`,
    { said: hostile },
  );
  await run.waitsOn('ship');
  const whileWaiting = await run.bifrost('run:status', run.id, '--verbose');
  const posted = await run.bifrost('task:post', run.id, 'print', '--status', 'error');
  await shop.runs.post(run.id, 'ship', { status: 'ok', value: { fail: true } });
  expect((await run.ended()).error).toContain(hostile);
  const commands = [['run:status'], ['run:events'], ['task:list'], ['task:show', 'talk'], ['task:show', 'print']];
  const shown = await Promise.all(
    commands.flatMap(([name, ...rest]) => [[], ['--json']].map((flag) => run.bifrost(name, run.id, ...rest, ...flag))),
  );
  expect(shown[2].stdout).toMatch(/PROCESS_LOG .*\{"said":/);
  for (const { stdout, stderr } of [whileWaiting, posted, ...shown]) {
    expect(stdout).toContain('fore');
    expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  }
});

test.each([
  ['named.js', `export async function process() { return 'ran'; }`],
  ['constant.ts', `export const process = async (): Promise<string> => require('node:path').basename('/a/ran');`],
  ['common.js', `const { basename } = require('node:path'); module.exports = async () => basename('/a/ran');`],
  [
    'compiled.cjs',
    `Object.defineProperty(exports, '__esModule', { value: true }); exports.default = async () => 'ran';`,
  ],
  [
    'own-require.mjs',
    `import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);
    export default async () => require('node:path').basename('/a/ran');`,
  ],
])('the process of %s is found and runs', async (name, text) => {
  const run = await shop.project({ [name]: text }).create(name);
  expect(await run.ended()).toMatchObject({ error: null, output: 'ran' });
});

test('bad inputs are named, and --wait exits with 1 for a run that fails', async () => {
  const place = shop.project({ 'broken.json': '{"a": 1,}' });
  expect(await place.bifrost('run:create', '--entry', 'x.js', '--inputs', 'broken.json')).toMatchObject({
    exitCode: 2,
    stderr: like(/broken\.json is not JSON/),
  });
  expect(await place.bifrost('run:create', '--entry', 'x.js', '--wait')).toMatchObject({
    exitCode: 1,
    stdout: like(/no process file at/),
  });
});

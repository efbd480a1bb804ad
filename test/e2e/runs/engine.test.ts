import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { like } from '../fleet.ts';
import { processFile, useWorkshop } from './workshop.ts';

const shop = useWorkshop();

test('parallel branches of several steps finish on one slot, in the run’s folder', async () => {
  const before = Date.now();
  const run = await shop.start(`
    const branch = async (name) => {
      const first = await ctx.task(name + ':1', sh('printf ' + name));
      await ctx.sleep(name + ':nap', 10);
      return (await ctx.task(name + ':2', sh('printf ' + first.output + '-$PWD'))).output;
    };
    ctx.log('begun');
    return { outputs: await Promise.all(['a', 'b', 'c'].map(branch)), now: (await ctx.now('now')).getTime() };`);
  const { output, completionProof } = await run.reaches({ state: 'completed' });
  expect(output.outputs).toEqual(['a', 'b', 'c'].map((name) => `${name}-${run.folder}`));
  expect(output.now).toBeGreaterThanOrEqual(before);
  expect(output.now).toBeLessThanOrEqual(Date.now());
  expect(await run.events('RUN_COMPLETED')).toMatchObject([{ hash: completionProof }]);
  expect(await run.events('PROCESS_LOADED')).toHaveLength(1);
  expect(await shop.runs.verify(run.id)).toMatchObject({ ok: true });
  await expect.poll(run.pids).toEqual([]);
});

test('a failed task keeps its exit code and logs, and throws an error that the process can catch', async () => {
  const run = await shop.start(`
    const error = await ctx.task('bad', sh('echo out; echo err >&2; exit 3')).catch((error) => error);
    return [error.name, error.key, error.job.exitCode];`);
  expect((await run.ended()).output).toEqual(['StepError', 'bad', 3]);
  expect(await shop.runs.task(run.id, 'bad')).toMatchObject({
    status: 'failed',
    stdout: 'out\n',
    stderr: 'err\n',
    result: { status: 'error', exitCode: 3, error: like(/exited with code 3/) },
  });
});

test('a task that fails while nothing awaits it fails the run, but one that is awaited late does not', async () => {
  const body = (ending) =>
    `const early = ctx.task('early', sh('exit 1')); await ctx.task('late', sh('true')); ${ending}`;
  const [forgotten, caught] = [await shop.start(body('')), await shop.start(body('await early.catch(() => {})'))];
  expect(await forgotten.ended()).toMatchObject({ state: 'failed', error: like(/The task "early" failed/) });
  expect(await caught.ended()).toMatchObject({ state: 'completed' });
});

test.each([
  [
    'a script that is not there',
    `await ctx.task('t', sh('./no-such.sh'))`,
    /no-such\.sh: not found[\s\S]*process\.js:3/,
  ],
  [
    'a task’s folder that is not there',
    `await ctx.task('t', sh('true', { cwd: 'gone' }))`,
    /There is no folder at .*\/gone/,
  ],
  [
    'a job that a client could not submit',
    `await ctx.task('t', { ...sh('true'), runId: 'x' })`,
    /has no field "runId"/,
  ],
  ['a throw', `\nthrow new Error('boom')`, /^Error: boom\n.*process\.js:4:7/],
  [
    'a throw in a callback',
    `setTimeout(() => null.x); await ctx.breakpoint('b', { question: '?' })`,
    /TypeError[\s\S]*process\.js:3/,
  ],
  ['a syntax error', 'const = 1', /does not build\. \/.*process\.js:3:7: Expected identifier/],
  ['a missing import', `await import('./nowhere.js')`, /process\.js:3:\d+: Could not resolve/],
  ['a repeated key', `await ctx.now('k');\nawait ctx.now('k')`, /key "k" is used twice[\s\S]*process\.js:4/],
  ['a step with no key', `await ctx.task(sh('true'))`, /key must be text[\s\S]*process\.js:3/],
  [
    'a time with no zone',
    `await ctx.sleepUntil('k', '2030-01-01 10:00')`,
    /time must be an ISO 8601 time with its zone/,
  ],
  ['a promise that never settles', 'await new Promise(() => {})', /waits for a promise that nothing will settle/],
  ['an output that is too large', `return 'x'.repeat(600000)`, /output of .* is over the limit of 500000 bytes/],
  [
    'a process that keeps dying',
    `process.stderr.write('x'.repeat(3000) + ' last words'); process.exit(7)`,
    /died 5 times[\s\S]*exited with code 7[\s\S]*last words/,
  ],
])('%s fails the run, and is named', async (_, body, error) => {
  expect(await (await shop.start(body)).ended()).toMatchObject({ state: 'failed', error: like(error) });
});

test('a missing entry, a missing export and a link out of the roots are each named', async () => {
  const place = shop.project({ 'named.js': 'export const nightly = () => 1;' });
  const outside = join(shop.sandbox.newFolder('elsewhere'), 'process.js');
  writeFileSync(outside, processFile(''));
  symlinkSync(outside, join(place.folder, 'link.js'));
  const errorOf = async (entry) => (await (await place.create(entry)).ended()).error;
  expect(await errorOf('gone.js')).toMatch(/There is no process file at .*gone\.js on laptop/);
  expect(await errorOf('named.js')).toMatch(/exports no function by default.*FILE#name: nightly/);
  expect(await errorOf('link.js')).toMatch(/outside this runner's roots.*bifrost root add/);
});

test('TypeScript errors give the line of the source, in whichever file', async () => {
  const place = shop.project({
    'main.ts': `import { check } from './lib/check.ts';\nexport default (inputs: { n: number }) => check(inputs.n);`,
    'lib/check.ts': `enum Limit { Low = 1 }\ninterface Unused {}\nexport function check(n: number) {\n  if (n > Limit.Low) throw new RangeError(import.meta.url);\n}`,
  });
  const { error } = await (await place.create('main.ts', { inputs: { n: 2 } })).ended();
  expect(error).toContain(
    `RangeError: file://${place.folder}/lib/check.ts\n    at check (${place.folder}/lib/check.ts:4:`,
  );
});

test('CommonJS, packages, a byte order mark and CRLF all load', async () => {
  const place = shop.project({
    'node_modules/seven/index.js': 'module.exports = 7;',
    'old.cjs': `\uFEFFconst path = require('node:path');\r\nexports.process = () => [require('seven'), path.basename(__filename)];\r\n`,
    'new.mjs': `import seven from 'seven';\nexport default () => seven;`,
  });
  expect((await (await place.create('old.cjs')).ended()).output).toEqual([7, 'old.cjs']);
  expect((await (await place.create('new.mjs')).ended()).output).toBe(7);
});

test('a process does not get the runner’s token', async () => {
  const { output } = await (await shop.start('return process.env')).ended();
  expect(output).toHaveProperty('PATH');
  expect(JSON.stringify(output)).not.toContain(shop.plane.token);
});

test('no process gets past a rejected breakpoint', async () => {
  const run = await shop.start(`
    await ctx.breakpoint('ship', { question: 'Ship it?' }).catch(() => {});
    (await import('node:fs')).writeFileSync('shipped', 'yes');`);
  await run.waitsOn('ship');
  await shop.runs.post(run.id, 'ship', { status: 'error', error: 'Not today' });
  expect(await run.ended()).toMatchObject({ state: 'failed', error: 'The breakpoint "ship" was rejected: Not today' });
  await expect.poll(run.pids).toEqual([]);
  expect(run.read('shipped')).toBe('');
});

test('iterating redoes the failed task with its mended command, and neither the done nor the caught ones', async () => {
  const body = (command) => `
    await ctx.task('caught', sh('echo caught >> ran; exit 1')).catch(() => {});
    await ctx.task('done', sh('echo done >> ran'));
    await ctx.task('broken', sh('${command}'));`;
  const run = await shop.start(body('exit 1'));
  await run.reaches({ state: 'failed' });
  run.write('process.js', processFile(body('echo mended >> ran')));
  await shop.runs.iterate(run.id);
  await run.reaches({ state: 'completed', iteration: 2 });
  expect(run.read('ran')).toBe('caught\ndone\nmended\n');
  expect(await shop.runs.verify(run.id)).toMatchObject({ ok: true });
});

test('more runs than a runner keeps loaded all get their turn', async () => {
  const place = shop.project({ 'process.js': processFile(`await ctx.breakpoint('go', { question: '?' })`) });
  const runs = await Promise.all(Array.from({ length: 33 }, () => place.create()));
  for (const run of runs) await run.waitsOn('go');
  for (const run of runs) await shop.runs.cancel(run.id);
  await expect.poll(() => runs.flatMap((run) => run.pids())).toEqual([]);
});

import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { LIFECYCLE_HOOKS } from '../../../src/protocol/runs/hooks.ts';
import { like, nonBlankLines } from '../fleet.ts';
import { useWorkshop } from './workshop.ts';

const shop = useWorkshop({ BIFROST_HOOK_SECONDS: '3' });

const script = (body) => `#!/bin/sh\n${body}\n`;
const outcomesOf = async (run) => (await run.events('HOOK_RAN')).map(({ data }) => data);

test('every lifecycle hook fires, in order, with the run on stdin', async () => {
  const recorders = LIFECYCLE_HOOKS.map((name) => [`.a5c/hooks/${name}/record`, script('cat >> fired; echo {}')]);
  const run = await shop.start(
    `await ctx.task('work', sh('echo hi')); await ctx.breakpoint('ship', { question: 'Ship it?' }); return 1;`,
    Object.fromEntries(recorders),
  );
  const fired = () => nonBlankLines(run.read('fired')).map((line) => JSON.parse(line));
  const lastIs = (hookType) => expect.poll(() => fired().at(-1)?.hookType).toBe(hookType);
  await lastIs('on-breakpoint');
  expect(fired()).toMatchObject([
    { hookType: 'on-run-start', runId: run.id, processId: 'test', status: 'running' },
    { hookType: 'on-iteration-start', iteration: 1 },
    { hookType: 'on-step-dispatch', stepId: 'work' },
    { hookType: 'on-task-start', taskId: 'work', effectId: expect.any(String) },
    { hookType: 'on-task-complete', status: 'ok', result: { output: 'hi\n', exitCode: 0 } },
    { hookType: 'on-step-dispatch', stepId: 'ship' },
    { hookType: 'on-breakpoint', question: 'Ship it?' },
  ]);

  await shop.runs.post(run.id, 'ship', { status: 'error' });
  await lastIs('on-run-fail');
  await expect.poll(async () => (await outcomesOf(run)).at(-1).hook).toBe('on-run-fail');
  await shop.runs.iterate(run.id);
  await lastIs('on-breakpoint');
  await run.approve('ship');
  await lastIs('on-run-complete');
  expect(
    fired()
      .slice(7)
      .map(({ hookType, status }) => `${hookType} ${status}`),
  ).toEqual([
    'on-iteration-end failed',
    'on-run-fail failed',
    'on-iteration-start running',
    'on-step-dispatch pending',
    'on-breakpoint pending',
    'on-iteration-end completed',
    'on-run-complete completed',
  ]);
});

test('hooks come from the run’s folder, then the user’s, then Bifrost’s', async () => {
  const folders = [
    join(shop.sandbox.root, 'user/.config/babysitter/hooks/pre-branch'),
    join(shop.sandbox.home, 'hooks/pre-branch'),
  ];
  for (const [place, folder] of folders.entries()) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'a'), script(`echo ${place + 2}`), { mode: 0o755 });
    onTestFinished(() => rmSync(folder, { recursive: true }));
  }
  const run = await shop.start(`return (await ctx.hook('pre-branch')).map(({ output }) => output)`, {
    '.a5c/hooks/pre-branch/z': script('echo 1'),
  });
  expect((await run.ended()).output).toEqual([1, 2, 3]);
});

test('a hook that cannot fire is named in the journal and by hooks:list', async () => {
  const place = shop.project({
    'process.js': 'export default () => 1',
    '.a5c/hooks/on-run-start/2-crlf': '#!/bin/sh\r\necho {}\r\n',
    '.a5c/hooks/on-run-start/3-shebang': '#!/bin/nosuch\n',
    '.a5c/hooks/on-run-start/4-env': '#!/usr/bin/env nosuch\n',
    '.a5c/hooks/on-run-start/5-bare': 'echo {}\n',
    '.a5c/hooks/on-run-start/6-bom': `\uFEFF${script('echo {}')}`,
    '.a5c/hooks/on_run_start/a': script('echo {}'),
    '.a5c/hooks/on-run-fail.sh': script('echo {}'),
    '.a5c/hook/on-run-start/a': script('echo {}'),
  });
  place.write('.a5c/hooks/on-run-start/1-mode', script('echo {}'), 0o644);
  const misplaced = [
    /lies directly in/,
    /No hook is called "on_run_start". Did you mean "on-run-start"/,
    /not looked for here/,
  ];
  const broken = [
    /chmod \+rx/,
    /CRLF/,
    /"\/bin\/nosuch", which does not exist/,
    /"nosuch", which is not on/,
    /names no interpreter/,
    /byte order mark/,
  ];
  const run = await place.create();
  await run.reaches({ state: 'completed' });
  expect(await outcomesOf(run)).toMatchObject(
    [...misplaced, ...broken].map((reason) => ({ status: 'skipped', reason: like(reason) })),
  );
  expect((await place.json('hooks:list')).hooks.map(({ problem }) => problem)).toEqual(
    [...broken, ...misplaced].map(like),
  );
});

test('a hook that prints no JSON, fails or hangs is named in the journal, and the run goes on', async () => {
  const run = await shop.start('return 1', {
    '.a5c/hooks/on-run-start/1': script('echo hello'),
    '.a5c/hooks/on-run-start/2': script('echo no luck >&2; exit 2'),
    '.a5c/hooks/on-run-start/3': script('sleep 600'),
  });
  await run.reaches({ state: 'completed' });
  expect(await outcomesOf(run)).toMatchObject([
    { status: 'no_json', reason: like(/printed no JSON, but "hello"/) },
    { status: 'failed', exitCode: 2, stderr: 'no luck\n' },
    { status: 'timeout', reason: like(/BIFROST_HOOK_SECONDS/) },
  ]);
  await expect.poll(run.pids).toEqual([]);
});

test('a veto stops the process there, and iterating asks the hook again', async () => {
  const gate = script(
    `grep -q '"message":"wip"' && [ ! -f allowed ] && echo '{"veto": true, "reason": "No wip."}' || echo {}`,
  );
  const run = await shop.start(`await ctx.hook('gate', 'pre-commit', { message: 'wip' })`, {
    '.a5c/hooks/pre-commit/check': gate,
  });
  expect((await run.ended()).error).toMatch(/pre-commit hook .*check vetoed\. No wip\./);
  expect(await run.bifrost('hooks:test', 'Pre-Commit', '--payload', '{"message":"wip"}')).toMatchObject({
    exitCode: 1,
    stdout: like(/vetoed/),
  });
  expect(await run.json('hooks:test', 'pre-commit')).toMatchObject({ outcomes: [{ status: 'ok', output: {} }] });
  run.write('allowed');
  await shop.runs.iterate(run.id);
  await run.reaches({ state: 'completed' });
});

import { describe, expect, test } from 'vitest';
import { like } from '../fleet.ts';
import { useWorkshop } from './workshop.ts';

const AROUND_A_BREAKPOINT = `
  ctx.log('hello');
  const began = await ctx.now('began');
  await ctx.task('before', sh('echo before >> ran'));
  await ctx.breakpoint('go', { question: 'Go on?' });
  await ctx.task('after', sh('echo after >> ran'));
  return began;`;

describe('after a crash', () => {
  const shop = useWorkshop();

  test.each([
    ['its process', (run) => process.kill(run.pids()[0], 'SIGKILL')],
    ['its runner', () => shop.runner.kill().then(() => shop.runner.restart())],
    ['the plane', () => shop.plane.kill().then(() => shop.plane.restart())],
  ])('a run goes on after kill -9 of %s, and does nothing twice', async (_, kill) => {
    const run = await shop.start(AROUND_A_BREAKPOINT);
    await run.waitsOn('go');
    await kill(run);
    await run.approve('go');
    const { output } = await run.reaches({ state: 'completed' });
    expect(run.read('ran')).toBe('before\nafter\n');
    expect(await run.events('PROCESS_LOG')).toHaveLength(1);
    expect(output).toBe((await shop.runs.task(run.id, 'began')).result.value);
    expect(await shop.runs.verify(run.id)).toMatchObject({ ok: true });
    await expect.poll(run.pids).toEqual([]);
  });

  test('a process and its children end with their runner, and a busy one at the next start', async () => {
    const idle = await shop.start(
      `(await import('node:child_process')).spawn('sleep', ['600']); await ctx.breakpoint('go', { question: '?' });`,
    );
    const busy = await shop.start(`const fs = await import('node:fs'); fs.writeFileSync('spinning', 'yes'); for (;;);`);
    await idle.waitsOn('go');
    await expect.poll(() => busy.read('spinning')).toBe('yes');
    expect(idle.pids()).toHaveLength(2);
    await shop.runner.kill();
    await expect.poll(idle.pids).toEqual([]);
    for (const { id } of [idle, busy]) await shop.runs.cancel(id);
    await shop.runner.restart();
    expect(busy.pids()).toEqual([]);
  });
});

describe('in a long wait', () => {
  const shop = useWorkshop({ BIFROST_RUN_IDLE_SECONDS: '0' });

  async function unloadedAt(run, key) {
    await run.waitsOn(key);
    await expect.poll(run.pids).toEqual([]);
  }

  test('the process is unloaded, and a race has the same winner in its replay', async () => {
    const run = await shop.start(`
      const ask = (key) => ctx.breakpoint(key, { question: key }).then(() => key);
      const both = [ask('first'), ask('second')];
      const winner = await Promise.race(both);
      await Promise.all(both);
      await ctx.sleep('nap', 50);
      return winner;`);
    await run.waitsOn('first', 'second');
    await run.approve('second');
    await unloadedAt(run, 'first');
    await run.approve('first');
    expect((await run.reaches({ state: 'completed' })).output).toBe('second');
  });

  test('a process that has work of its own is not unloaded', async () => {
    const run = await shop.start(`
      const pending = ctx.breakpoint('go', { question: '?' });
      await new Promise((resolve) => setTimeout(resolve, 300));
      return 'own work done';`);
    expect(await run.ended()).toMatchObject({ output: 'own work done', iteration: 1, pendingSteps: 0 });
  });

  test('a change in an imported file pauses the run at its next replay, until it is iterated', async () => {
    const run = await shop.start(
      `await ctx.breakpoint('go', { question: '?' }); return (await import('./word.js')).word;`,
      {
        'word.js': `export const word = 'old';`,
      },
    );
    await unloadedAt(run, 'go');
    run.write('word.js', `export const word = 'new';`);
    await run.approve('go');
    await run.reaches({ state: 'waiting', paused: true, why: { code: 'process_changed', fix: like(/run:iterate/) } });
    await shop.runs.iterate(run.id);
    await run.reaches({ state: 'completed', output: 'new' });
  });
});

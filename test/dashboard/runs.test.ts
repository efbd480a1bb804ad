import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { card, press, row, textOf, useDashboard } from './dashboard.ts';

const dashboard = useDashboard();
const heading = (page) => page.locator('.page > header');
const lane = (page, key) => page.locator('.lane').filter({ has: page.getByRole('link', { name: key, exact: true }) });

async function openRun(processId, body, options) {
  const entry = join(dashboard.sandbox.folder, `${processId}.mjs`);
  const agent = `const agent = (key, prompt, more) =>
    ctx.task(key, { type: 'session', payload: { prompt, exclusive: false }, ...more });`;
  writeFileSync(entry, `export default async function (inputs, ctx) { ${agent} ${body} }`);
  const { runId } = await dashboard.plane.client.runs.create({ processId, entry });
  return dashboard.open(`/runs/${runId}`, options);
}

test("an open run shows a step's log as it is written, and tells working from needing a person", async () => {
  const midway = dashboard.gate();
  const page = await openRun(
    'live',
    `await agent('write', '@say Early\\n${midway.step}\\n@say Late');
     ctx.log('tally', 'Counted', { files: 12 });
     await ctx.breakpoint('ship', { question: 'Ship it?' });`,
  );
  await page.getByRole('link', { name: 'write', exact: true }).click();
  await textOf(card(page, 'Output')).toContain('Early');
  await textOf(page.locator('.notice')).toContain('It is running on laptop');
  await textOf(heading(page)).toContain('Running');
  midway.open();
  await textOf(card(page, 'Output')).toContain('Late');
  await textOf(heading(page)).toContain('Needs you');
  await textOf(card(page, 'Journal')).toMatch(/Counted\s+\{\s+"files": 12/);
  await page.getByRole('link', { name: 'Runs', exact: true }).click();
  await textOf(row(page, 'live')).toMatch(/Needs you.*1 of 2 steps done/s);
});

test('each step has its own state and reason, and they follow its job', async () => {
  const page = await openRun(
    'mixed',
    `await Promise.all([
       agent('stuck', '@say Hello', { labels: ['gpu'] }),
       ctx.task('limited', { type: 'session', payload: { backend: 'codex', prompt: '@limit 1800', exclusive: false } }),
       ctx.sleepUntil('nap', '2099-01-01T00:00:00Z'),
     ]);`,
    { timezoneId: 'Asia/Tokyo', locale: 'en-US' },
  );
  await textOf(lane(page, 'stuck')).toMatch(/Needs you.*No runner has all of its labels/s);
  await textOf(lane(page, 'limited')).toMatch(/Rate limited.*It goes on by itself/s);
  await page.getByRole('link', { name: 'nap', exact: true }).click();
  await textOf(card(page, 'Step nap')).toMatch(/Sleeping.*until Jan 1, 2099, 9:00.AM/s);
  expect(await page.getByRole('main').innerText()).not.toContain('2099-01-01T');
});

test('a failed step is in view however early it was, and its earlier attempt stays after the run goes on', async () => {
  const page = await openRun(
    'early',
    `const first = agent('first', '@once fail It broke');
     first.catch(() => {});
     await Promise.all(Array.from({ length: 55 }, (_, place) => ctx.now('tick' + place)));
     await first;`,
  );
  await textOf(card(page, 'Steps')).toMatch(/55 of 56 steps done, 1 failed.*first.*Failed.*It broke/s);
  expect(await page.getByRole('alert').innerText()).not.toContain('bifrost retry');
  await press(page, 'Take it on from here');
  await textOf(heading(page)).toContain('Completed');
  await press(page, 'More steps (6 are not shown)');
  await page.getByRole('link', { name: 'first', exact: true }).click();
  await textOf(card(page, 'Step first')).toMatch(/Attempt 1.*It broke/s);
});

test('a failed run whose tasks go on can be stopped, and is then listed as cancelled', async () => {
  const page = await openRun('torn', `await Promise.all([agent('endless', '@hang'), agent('bad', '@fail It broke')]);`);
  await textOf(heading(page)).toContain('Failed');
  await press(page, 'Stop the run');
  await press(page.getByRole('dialog'), 'Stop');
  await textOf(lane(page, 'endless')).toContain('Cancelled');
  await page.getByRole('link', { name: 'Runs', exact: true }).click();
  await page.getByRole('radio', { name: 'Cancelled' }).check();
  await expect.poll(() => page.locator('.entry-text > a').allInnerTexts()).toEqual(['torn']);
});

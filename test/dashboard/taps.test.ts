// A tap does one thing, to what was on the screen.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { card, loseAnswers, PHONE, press, row, textOf, useDashboard } from './dashboard.ts';

const dashboard = useDashboard();
const { submit, statusOf } = dashboard;
const client = () => dashboard.plane.client;
const LATER = { scheduledAt: '2099-01-01T00:00:00Z' };

/** The methods of the requests by which the page changes something. */
function writesOf(page) {
  const writes = [];
  page.on('request', (request) => request.method() === 'GET' || writes.push(request.method()));
  return writes;
}

async function centreOf(scope, name) {
  const button = scope.getByRole('button', { name, exact: true }).first();
  await button.click({ trial: true });
  const { x, y, width, height } = await button.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

/** A tap carries its own time, so a slow machine cannot stretch the gap between two. */
async function finger(page) {
  const devtools = await page.context().newCDPSession(page);
  return async (place, at = Date.now()) => {
    for (const type of ['mousePressed', 'mouseReleased']) {
      await devtools.send('Input.dispatchMouseEvent', {
        type,
        ...place,
        button: 'left',
        clickCount: 1,
        timestamp: at / 1000,
      });
    }
    return at;
  };
}

/** The second tap lands once the first has had its effect, as it does at the worst moment. */
async function doubleTap(page, name, effect, scope = page) {
  const [tap, place] = [await finger(page), await centreOf(scope, name)];
  const at = await tap(place);
  await effect();
  await tap(place, at + 450);
  // By the time that this is answered, whatever the tap has set off has been sent.
  await page.evaluate("fetch('/health')");
}

function startRun(processId, body) {
  const entry = join(dashboard.sandbox.folder, `${processId}.mjs`);
  writeFileSync(entry, `export default async function (inputs, ctx) { ${body} }`);
  return client().runs.create({ processId, entry });
}

test('a double click approves the question that was read, and not the next', async () => {
  const ask = (key) => `await ctx.breakpoint('${key}', { question: 'The ${key}?' });`;
  const { runId } = await startRun('twice', ask('first') + ask('second'));
  const page = await dashboard.open(`/runs/${runId}`);
  const writes = writesOf(page);
  await doubleTap(page, 'Approve', () => centreOf(page.locator('.approval', { hasText: 'The second?' }), 'Approve'));
  expect(writes).toHaveLength(1);
  await press(page, 'Approve');
  await expect.poll(async () => (await client().runs.get(runId)).state).toBe('completed');
});

test('a button that has just arrived or moved under the finger takes no tap, and takes the next', async () => {
  const page = await dashboard.open('/remote?q=Slides');
  const old = await submit('Slides old', 'Hello', LATER);
  const [tap, writes] = [await finger(page), writesOf(page)];
  const top = await centreOf(page, 'Cancel: Slides old');
  const decidedAt = Date.now();
  const fresh = await submit('Slides fresh', 'Hello', LATER);
  await row(page, 'Slides fresh').waitFor();
  await tap(top, decidedAt);
  await tap(await centreOf(page, 'Cancel: Slides old'), decidedAt);
  await press(page, 'Cancel: Slides old');
  await expect.poll(() => statusOf(old)).toBe('cancelled');
  expect([writes.length, await statusOf(fresh)]).toEqual([1, 'scheduled']);
});

test('a double click stops one job, though the next takes its place', async () => {
  const jobs = [await submit('Hangs 1', '@hang'), await submit('Hangs 2', '@hang')];
  const page = await dashboard.open('/remote?status=running');
  await row(page, 'Hangs 1').waitFor();
  await doubleTap(page, 'Stop: Hangs 2', () => row(page, 'Hangs 2').waitFor({ state: 'detached' }));
  expect(await Promise.all(jobs.map(statusOf))).toEqual(['running', 'cancelled']);
  await client().jobs.cancel(jobs[0].id);
});

test('a double click on Retry now resumes the job, though the button becomes Stop', async () => {
  const job = await submit('Limited', ['@limit 1800', '@hang'], { payload: { backend: 'codex' } });
  const page = await dashboard.open('/remote?q=Limited');
  await doubleTap(page, 'Retry now: Limited', () => centreOf(page, 'Stop: Limited'));
  expect(await statusOf(job)).toBe('running');
  await client().jobs.cancel(job.id);
});

test("a finger's double tap does not press what its first half uncovered, though it lands a little to the side", async () => {
  const page = await dashboard.open('/fleet', { ...PHONE, isMobile: true });
  const [devtools, writes] = [await page.context().newCDPSession(page), writesOf(page)];
  const { x, y } = await centreOf(page, 'Drain');
  const at = Date.now() / 1000;
  async function touch(point, timestamp) {
    await devtools.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [point], timestamp });
    await devtools.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [], timestamp });
  }
  // As a dialog or a toast does, it goes at the first tap.
  await page.evaluate(() => {
    const cover = Object.assign(document.createElement('div'), { onclick: () => cover.remove() });
    Object.assign(document.body.appendChild(cover).style, { position: 'fixed', inset: 0, zIndex: 9 });
  });
  await touch({ x: x - 8, y }, at);
  await touch({ x: x + 8, y }, at + 0.45);
  await page.evaluate("fetch('/health')");
  expect(writes).toEqual([]);
  await touch({ x, y }, Math.max(at + 2, Date.now() / 1000));
  await centreOf(page, 'Undrain');
  await client().runners.undrain('laptop');
});

test('Undrain acts once on a double click, and Drain once on a double Enter', async () => {
  const page = await dashboard.open('/fleet');
  const writes = writesOf(page);
  await page.getByRole('button', { name: 'Drain' }).evaluate((button) => [button.click(), button.click()]);
  await doubleTap(page, 'Undrain', () => centreOf(page, 'Drain'));
  expect(writes).toEqual(['POST', 'DELETE']);
});

test('Create makes one token on a double click', async () => {
  const page = await dashboard.open('/settings');
  await press(page, 'New token');
  await page.getByLabel('Name').fill('ci');
  await doubleTap(page, 'Create', () => {});
  await page.getByText('This is the token.').waitFor();
  expect(await client().tokens.list()).toHaveLength(1);
});

test('Run now makes one job, though its answer is lost and it is pressed again', async () => {
  const job = { type: 'session', title: 'By hand', payload: { prompt: 'Hello' } };
  await client().schedules.create({ name: 'yearly', cron: '0 2 1 1 *', job });
  const page = await dashboard.open('/schedules');
  const restore = await loseAnswers(page, '**/run');
  await press(card(page, 'yearly'), 'Run now');
  await page.locator('.toast[data-tone=bad]').waitFor();
  await restore();
  await press(card(page, 'yearly'), 'Run now');
  await page.waitForURL(/remote\/\w+/);
  expect((await client().jobs.page({ q: 'By hand' })).jobs).toHaveLength(1);
});

test('selecting all takes in the jobs that were not loaded, and cancelling them asks first', async () => {
  const jobs = Array.from({ length: 131 }, () => ({ type: 'session', payload: { prompt: 'Crowd' }, ...LATER }));
  await client().jobs.submitAll(jobs);
  const page = await dashboard.open('/remote?status=scheduled&q=Crowd');
  const writes = writesOf(page);
  await page.getByLabel('Select all jobs').check();
  await press(page, 'Cancel (131)');
  const dialog = page.getByRole('dialog', { name: 'Cancel 131 jobs?' });
  await dialog.waitFor();
  expect(writes).toEqual([]);
  await press(dialog, 'Cancel');
  await page.getByText('Cancelled 131 jobs.').waitFor();
  expect((await client().jobs.page({ q: 'Crowd', status: ['scheduled'] })).jobs).toEqual([]);
});

test('a long question shows its context, keeps its buttons on a phone, and is approved with a value', async () => {
  const options = JSON.stringify({ question: 'Which region? '.repeat(250), context: { costs: '3 dollars' } });
  const { runId } = await startRun('region', `return ctx.breakpoint('where', ${options});`);
  const page = await dashboard.open('/runs', { viewport: { width: 390, height: 664 } });
  await textOf(page.locator('.approval')).toContain('3 dollars');
  const { y, height } = await page.getByRole('button', { name: 'Approve' }).boundingBox();
  expect(y + height).toBeLessThan(600);
  await press(page, 'Give a value');
  await page.getByLabel('Value').fill('false');
  await press(page.getByRole('dialog'), 'Approve');
  await textOf(page.getByRole('alert')).toContain('For that, choose Reject.');
  await page.getByLabel('Value').fill('{"region": "eu"}');
  await press(page.getByRole('dialog'), 'Approve');
  await expect
    .poll(async () => (await client().runs.get(runId)).output)
    .toEqual({ approved: true, value: { region: 'eu' } });
});

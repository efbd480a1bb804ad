import { expect, test } from 'vitest';
import { card, press, row, textOf, useDashboard } from './dashboard.ts';

const dashboard = useDashboard();
const { submit, statusOf, gate, sandbox } = dashboard;
const heading = (page) => page.locator('.page > header');

test('a job is submitted, watched as it writes, and stopped', async () => {
  const page = await dashboard.open('/remote');
  const midway = gate();
  await press(page, 'New job');
  await page
    .getByLabel('Prompt')
    .fill(['Tidy up', '@say **First** words', '@run npm test', midway.step, '@say Later words', '@hang'].join('\n'));
  await press(page, 'Submit');

  const output = card(page, 'Output');
  await textOf(output.locator('.markdown strong')).toBe('First');
  await output.getByRole('button', { name: /npm test/, expanded: false }).click();
  await textOf(output.locator('.tool-call')).toContain('npm test');
  expect(await output.innerText()).not.toContain('Later words');
  midway.open();
  await textOf(output).toContain('Later words');

  await press(page, 'Stop');
  await textOf(heading(page)).toContain('Cancelled');
  await expect.poll(sandbox.agents.alive).toEqual([]);
});

test("the form shows the plane's messages at their fields, and keeps what was typed", async () => {
  const page = await dashboard.open('/remote');
  await press(page, 'New job');
  await page.getByRole('radio', { name: 'Research' }).check();
  await page.getByLabel('Topic').fill('@say Queues');
  await page.getByText('More options').click();
  await page.getByLabel('Priority').fill('high');
  await page.getByText('More options').click();
  await press(page, 'Submit');
  await textOf(page.getByRole('dialog')).toContain(
    'Priority must be a whole number from -1000000 to 1000000, not "high".',
  );

  await page.getByLabel('Priority').fill(' 5 ');
  await page.keyboard.press('Control+Enter');
  await page.waitForURL(/remote\/\w+/);
  const job = await dashboard.plane.client.jobs.get(page.url().split('/').at(-1));
  expect(job).toMatchObject({ type: 'research', priority: 5, payload: { topic: '@say Queues', depth: 'standard' } });
});

test('a refusal that belongs to no field is in view, however long the form is', async () => {
  const page = await dashboard.open('/remote', { viewport: { width: 390, height: 600 } });
  await press(page, 'New job');
  await page.getByText('More options').click();
  await page.route('**/api/remote-jobs', (route) => route.abort());
  await page.getByLabel('Prompt').fill('@say Hello');
  await page.keyboard.press('Control+Enter');
  const refusal = page.getByRole('dialog').getByRole('alert');
  await textOf(refusal).toContain(dashboard.plane.url);
  const { y, height } = await refusal.boundingBox();
  expect(y + height).toBeLessThan(600);
});

test('a rate-limited job counts down, and goes on when asked to', async () => {
  const page = await dashboard.open('/remote');
  await submit('Limited', ['@say Begun', '@limit 1800', '@say Finished'], { payload: { backend: 'codex' } });
  const countdown = row(page, 'Limited').locator('.job-note time');
  await textOf(countdown).toMatch(/^in \d+m/);
  const before = await countdown.innerText();
  await textOf(countdown).not.toBe(before);
  await press(page, 'Retry now: Limited');
  await textOf(row(page, 'Limited')).toContain('Done');
});

test('a job that is not moving says why, and what to do', async () => {
  const job = await submit('Stuck', '@say Hello', { labels: ['gpu'] });
  const page = await dashboard.open('/remote');
  await textOf(row(page, 'Stuck')).toMatch(/No runner has all of its labels: gpu.*BIFROST_LABELS=gpu/);
  await page.getByRole('link', { name: 'Stuck' }).click();
  await press(page, 'Mark failed');
  await page.getByLabel('Reason').fill('We have no GPU');
  await press(page.getByRole('dialog'), 'Mark failed');
  await textOf(page.getByRole('alert')).toContain('We have no GPU');
  expect(await statusOf(job)).toBe('failed');
});

test('filters live in the URL, hold for jobs that change, and several jobs are steered at once', async () => {
  const page = await dashboard.open('/remote');
  const other = await submit('Other', '@say Hello', { labels: ['nowhere'] });
  await page.getByRole('radio', { name: 'Waiting' }).check();
  await page.getByRole('searchbox').fill('batch');
  await page.waitForURL(/status=pending%2Cscheduled&q=batch/);
  await page.reload();
  await page.getByText('No job matches').waitFor();

  for (const title of ['Batch 1', 'Batch 2']) await submit(title, '@say Hello', { labels: ['nowhere'] });
  await expect.poll(() => page.locator('li .job-title a').allInnerTexts()).toEqual(['Batch 2', 'Batch 1']);
  await page.getByLabel('Select these 2 jobs').check();
  await press(page, 'Cancel (2)');
  await press(page.getByRole('dialog'), 'Cancel');
  await page.getByText('No job matches').waitFor();
  expect(await statusOf(other)).toBe('pending');
});

test('a filter by a runner that has left the fleet is shown, and can be lifted', async () => {
  await submit('Elsewhere', '@say Hello');
  const page = await dashboard.open('/remote?runner=retired');
  await page.getByText('No job matches').waitFor();
  expect(await page.getByLabel('Filter by runner').inputValue()).toBe('retired');
  await page.getByLabel('Filter by runner').selectOption('Any runner');
  await textOf(row(page, 'Elsewhere')).toContain('laptop');
});

test('a failed job is resubmitted with another model, and followed up in its session', async () => {
  const { id } = await submit('Wrong model', ['@once fail model', '@say Fine now']);
  const page = await dashboard.open(`/remote/${id.slice(0, 8)}`);
  await press(page, 'Resubmit');
  await page.getByLabel('Model', { exact: true }).fill('gemini-2.5-pro');
  await textOf(page.getByRole('dialog')).toContain('You may want the backend gemini.');
  await page.getByLabel('Model', { exact: true }).fill('sonnet');
  await press(page.getByRole('dialog'), 'Resubmit');
  await page.getByRole('link', { name: /^job \w+/ }).click();
  await textOf(card(page, 'Output')).toContain('Fine now');
  await textOf(card(page, 'Details')).toContain('claude sonnet');

  await page.getByLabel('Follow up').fill('And then?');
  await press(page, 'Send');
  await textOf(card(page, 'Output')).toContain('Earlier user turns: 1');
});

test('resubmitting several queues a chain in its order, and leaves out what was taken up', async () => {
  const { jobs } = dashboard.plane.client;
  const mended = await submit('Chain mended', '@once fail It was mended');
  const first = await submit('Chain first', '@once fail It broke');
  const second = await submit('Chain second', '@say Hello', { after: [first.id] });
  await Promise.all([jobs.wait(mended.id), jobs.wait(second.id)]);
  await jobs.retry(mended.id);
  const page = await dashboard.open('/remote?status=failed&q=Chain');
  await textOf(row(page, 'Chain mended')).toContain('Taken up by');
  await page.getByLabel('Select these 3 jobs').check();
  await press(page, 'Resubmit (2)');
  await press(page.getByRole('dialog'), 'Resubmit');
  await page.getByText('Queued 2 jobs.').waitFor();
  expect(await jobs.wait((await jobs.get(second.id)).successorId)).toMatchObject({ status: 'done' });
});

test("a job that was found by its channel's name stays in the list as it changes", async () => {
  const job = await submit('Sought', '@say Hello', { labels: ['nowhere'] });
  const page = await dashboard.open('/remote');
  await page.getByRole('searchbox').fill(`#job-${job.id.slice(0, 8).toUpperCase()}`);
  await page.waitForURL(/q=/);
  await press(page, 'Cancel: Sought');
  await textOf(row(page, 'Sought')).toContain('Cancelled');
});

test('no script, image or javascript: link survives in what an agent writes', async () => {
  const image = `${dashboard.plane.url}/pixel.png`;
  const { id } = await submit('<img src=x onerror="window.hit = 1">', [
    '@say <script>window.hit = 1</script>',
    `@say <img src="${image}" onerror="window.hit = 1"> <iframe src="/"></iframe>`,
    `@say ![pixel](${image}) [one](javascript:window.hit=1) [two](JaVaScRiPt:window.hit=1) <javascript:window.hit=1>`,
    '@say [three](data:text/html,hello) [four](/api/tokens) The end.',
  ]);
  const page = await dashboard.open(`/remote/${id}`);
  await textOf(card(page, 'Output')).toMatch(/<script>window.hit = 1<\/script>.*The end/s);
  expect(await page.locator('main :is(script, img, iframe)').count()).toBe(0);
  expect(await page.locator('.markdown a').evaluateAll((links) => links.map(({ href }) => href))).toEqual([image]);
  expect(await page.evaluate('window.hit')).toBeUndefined();
});

test.each([
  ['/remote', 'Show all jobs'],
  ['/runs', 'Show all runs'],
])('an id that %s does not have leads back to the list', async (list, link) => {
  const page = await dashboard.open('/');
  await page.goto(`${dashboard.plane.url}${list}/deadbeef`);
  await page.getByRole('link', { name: link }).click();
  expect(new URL(page.url()).pathname).toBe(list);
});

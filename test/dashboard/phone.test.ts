// On a phone, what most people need comes first, can be read whole, and is easy to tap.
import { beforeAll, expect, test } from 'vitest';
import { gitRepository } from '../fakes/git-repository.ts';
import { card, PHONE, press, row, textOf, useDashboard } from './dashboard.ts';

const dashboard = useDashboard();
const client = () => dashboard.plane.client;
const NARROW = { ...PHONE, viewport: { width: 320, height: 700 } };
const FINGER_PX = 34;
const topOf = async (locator) => (await locator.boundingBox()).y;
let cwd: string;

beforeAll(() => {
  cwd = gitRepository(dashboard.sandbox.newFolder('app/shop'), { 'a.txt': 'old\n' }).folder;
});

async function change(title) {
  const payload = { cwd, worktree: true, verify: 'echo 12 passed' };
  return client().jobs.wait((await dashboard.submit(title, ['@write a.txt new', '@say Renewed'], { payload })).id);
}

/** Whether a tap on it would reach it, with no scrolling. */
const isInReach = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });

/** The texts of those elements that are too low for a finger. */
async function tooLow(locator) {
  await locator.first().waitFor();
  return locator.evaluateAll(
    (all, least) => all.filter((each) => each.offsetHeight < least).map((each) => each.textContent),
    FINGER_PX,
  );
}

test('an empty plane shows no empty charts, and its list of changes offers a job', async () => {
  const page = await dashboard.open('/', PHONE);
  for (const chart of ['Outcomes', 'Spend by day']) await textOf(card(page, chart)).toContain('None in this period.');
  await page.getByRole('link', { name: 'Review' }).tap();
  await page.getByText('Nothing waits for review').waitFor();
  await press(page, 'New job');
  await page.getByLabel('Prompt').waitFor();
});

test("a job's form leads with its task, place, check and branch, and offers the latest folder", async () => {
  await change('Earlier');
  const page = await dashboard.open('/remote', PHONE);
  await press(page, 'New job');
  for (const label of ['Prompt', 'Folder', 'Verify with', 'Work on a branch', 'Run in a sandbox'])
    expect(await isInReach(page.getByLabel(label)), label).toBe(true);
  const folder = page.getByLabel('Folder');
  await expect.poll(() => folder.evaluate(({ list }) => list.options[0]?.value)).toBe(cwd);

  await page.getByLabel('Prompt').fill('@say Hello');
  await folder.fill('shop');
  await press(page, 'Submit');
  await textOf(page.getByRole('alert')).toMatch(/^Folder needs its whole path on the runner, not "shop"/);
  await page.getByText('More options', { exact: true }).tap();
  expect(await tooLow(page.getByRole('dialog').locator('.checkbox, summary'))).toEqual([]);
  await page.getByLabel('Project').selectOption('app');
  await press(page, 'Submit');
  await page.waitForURL(/remote\/\w+/);
  expect(await client().jobs.wait(page.url().split('/').at(-1))).toMatchObject({ status: 'done', folder: cwd });
});

test("a schedule's prompt is on its form's first screen, and a link's warning comes before its code", async () => {
  const page = await dashboard.open('/schedules', PHONE);
  await press(page, 'New schedule');
  await page.getByText('At 02:00 AM').waitFor();
  expect(await isInReach(page.getByText('Prompt', { exact: true }))).toBe(true);

  await page.goto(`${dashboard.plane.url}/settings`);
  await press(page, 'Sign a phone in');
  const code = page.getByRole('img', { name: 'QR code' });
  expect(await topOf(page.getByText('Only this machine can reach'))).toBeLessThan(await topOf(code));
});

test('a change has its summary before its check, no pull request without a forge, and no toast over Land', async () => {
  const { id } = await change('Renew');
  const page = await dashboard.open(`/review/${id}`, PHONE);
  expect(await topOf(card(page, 'Summary'))).toBeLessThan(await topOf(card(page, 'Verification')));

  await page.route('**/discard', (route) => route.abort());
  await press(page, 'Discard');
  await page.locator('.toast').waitFor();
  expect(await isInReach(page.getByRole('button', { name: 'Land', exact: true }))).toBe(true);
  expect(await page.getByRole('button', { name: 'pull request' }).count()).toBe(0);
  expect(await tooLow(page.locator('.card > header a'))).toEqual([]);
});

test("at 320 px a failure's reason, the totals and the filters are whole, and a denial is allowed", async () => {
  const denied = await dashboard.submit('Denied', '@once denied npx tsc');
  const broken = await dashboard.submit('Broken', '@fail The build broke in a way that I cannot mend');
  await Promise.all([denied, broken].map(({ id }) => client().jobs.wait(id)));
  const page = await dashboard.open('/', NARROW);
  const clipped = (locator) =>
    locator.evaluateAll((all) => all.filter((each) => each.scrollWidth > each.clientWidth).map((e) => e.textContent));
  const failures = card(page, 'Latest failures');
  await textOf(row(failures, 'Broken')).toContain('cannot mend');
  await failures.getByRole('link', { name: 'Allow it' }).waitFor();
  expect(await clipped(page.locator('.totals, .totals span, .entry-text > p'))).toEqual([]);
  expect(await tooLow(page.locator('.entries > li > a, .card > header a, .inbox-summary .muted ~ a'))).toEqual([]);

  await failures.getByRole('link', { name: 'Allow it' }).tap();
  await press(page, 'Allow and go on');
  await textOf(card(page, 'Follow-ups and retries')).toContain('Done');

  await page.getByRole('link', { name: 'Remote', exact: true }).tap();
  const filter = page.getByLabel('Filter by runner');
  const { width } = await filter.boundingBox();
  await filter.evaluate(({ style }) => Object.assign(style, { flex: 'none', width: 'auto' }));
  expect(width).toBeGreaterThanOrEqual((await filter.boundingBox()).width);
});

test('a tap anywhere on a row opens it, but for its own controls', async () => {
  const { id } = await change('Tapped');
  const page = await dashboard.open('/remote', PHONE);
  await row(page, 'Tapped').getByRole('checkbox').tap();
  await page.getByRole('button', { name: 'Resubmit', exact: true }).waitFor();
  for (const list of ['/remote', '/review']) {
    await page.goto(dashboard.plane.url + list);
    const { x, y } = await page
      .getByRole('listitem')
      .filter({ has: page.locator(`.row-link[href$="${id}"]`) })
      .locator('time')
      .last()
      .boundingBox();
    await page.touchscreen.tap(x + 2, y + 2);
    await page.waitForURL(`**${list}/${id}`);
  }
});

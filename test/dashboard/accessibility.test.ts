import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { gitRepository } from '../fakes/git-repository.ts';
import { press, useDashboard } from './dashboard.ts';
import { findingsOn } from './findings.ts';

const dashboard = useDashboard();
/** Each page's path, and a text that it shows once it has loaded. */
let pages: [string, string][];

beforeAll(async () => {
  const { submit, plane, sandbox } = dashboard;
  const done = await submit('Done', [
    '@run ls',
    '@say ## Result\\n\\n- [x] `one`\\n\\n| a | b |\\n|---|---|\\n| 1 | 2 |',
  ]);
  await submit('Failed', '@fail It broke');
  await submit('Stuck', '@say Hello', { labels: ['gpu'] });
  await submit('Limited', '@limit 1800', { payload: { backend: 'codex' } });
  await submit('Running', '@hang');
  await plane.client.schedules.create({
    name: 'yearly',
    cron: '0 2 1 1 *',
    job: { type: 'clara', payload: { mode: 'tidy' } },
  });
  const entry = join(sandbox.folder, 'ask.mjs');
  writeFileSync(entry, "export default (inputs, ctx) => ctx.breakpoint('ship', { question: 'Ship it?' });");
  const { runId } = await plane.client.runs.create({ processId: 'release', entry });
  const { folder: cwd } = gitRepository(sandbox.newFolder('app/project'), {
    'a.py': '# Sums\ndef total(): return 1\n',
  });
  const change = await submit('Change', '@write a.py def total(): return "two"', { payload: { cwd, worktree: true } });
  await Promise.all([done, change].map(({ id }) => plane.client.jobs.wait(id)));
  await plane.client.changes.comment(change.id, { path: 'a.py', line: 1, body: 'Why two?' });
  pages = [
    ['/', 'Spend by day'],
    ['/remote', 'BIFROST_LABELS'],
    [`/remote/${done.id}`, 'Plain log'],
    [`/channels/${done.id}`, 'Completion'],
    ['/review', 'Unverified'],
    [`/review/${change.id}`, 'Files: 0 of 1 seen'],
    ['/runs', 'Ship it?'],
    [`/runs/${runId}`, 'EFFECT_REQUESTED'],
    ['/fleet', 'cooling down'],
    ['/schedules', 'yearly'],
    ['/settings', 'Nobody is notified'],
  ];
});

test.each([
  ['light', 1280],
  ['dark', 390],
])(
  'no page has a serious finding or scrolls sideways, %s at %i px',
  { timeout: 300_000 },
  async (colorScheme, width) => {
    const page = await dashboard.visitor({ colorScheme, viewport: { width, height: 800 } });
    await page.goto(dashboard.plane.url);
    await page.getByLabel('Or paste a token').fill(dashboard.plane.token);
    const findings = await findingsOn(page);
    await press(page, 'Sign in');
    await press(page, 'New job');
    await page.getByText('More options').click();
    findings.push(...(await findingsOn(page)));
    for (const [path, text] of pages) {
      await page.goto(dashboard.plane.url + path);
      await page.getByText(text).first().waitFor();
      findings.push(...(await findingsOn(page)));
    }
    expect(findings).toEqual([]);
  },
);

test('a job is submitted with the keyboard alone', async () => {
  const page = await dashboard.open('/remote');
  for (const key of ['Tab', 'Enter', 'Tab', 'Enter']) await page.keyboard.press(key);
  await page.locator('textarea:focus').waitFor();
  await page.keyboard.type('By keyboard');
  await page.keyboard.press('Control+Enter');
  await page.waitForURL(/remote\/\w+/);
  expect((await dashboard.plane.client.jobs.page({ q: 'By keyboard' })).jobs).toHaveLength(1);
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from 'vitest';
import { gitRepository } from '../fakes/git-repository.ts';
import { card, PHONE, press, row, tap, textOf, useDashboard } from './dashboard.ts';

const dashboard = useDashboard();
const client = () => dashboard.plane.client;
const heading = (page) => page.locator('.page > header');
const file = (page, path) => page.locator('.diff-file').filter({ has: page.getByLabel(`Seen: ${path}`) });
const stateOf = ({ id }) => expect.poll(async () => (await client().changes.get(id)).state);
let repositories = 0;

afterEach(async () => {
  for (const { id } of await client().changes.list({ state: ['open'] })) await client().changes.discard(id);
});

const newRepository = () =>
  gitRepository(dashboard.sandbox.newFolder(`app/project-${++repositories}`), {
    'app.py': 'def total():\n    return 1\n',
    'notes.md': 'Notes\n',
  });

async function change({ folder: cwd }, title, steps, verify = 'echo 12 passed') {
  const { id } = await dashboard.submit(title, steps, { payload: { cwd, worktree: true, verify } });
  return client().jobs.wait(id);
}

/** Waits, as a reader would, until the button has settled. */
async function pressKey(page, key) {
  await page.locator(`[aria-keyshortcuts="${key}"]:not([aria-disabled])`).waitFor();
  await page.keyboard.press(key);
}

test('a change is read and commented on, and after Revise it shows what is new', async () => {
  const steps = ["@sh sed -i 's/1/2/' app.py", '@write notes.md Better notes', '@say Made it **two**'];
  const { id } = await change(newRepository(), 'Count again', steps);
  const page = await dashboard.open('/');
  await page.getByRole('link', { name: '1 change waits for your review' }).click();
  await textOf(row(page, 'Count again')).toMatch(/Unread.*2 files.*Verified/s);
  await page.getByRole('link', { name: 'Count again' }).click();
  await textOf(card(page, 'Task')).toContain('@write notes.md');
  await textOf(card(page, 'Summary')).toContain('Made it two');
  await textOf(card(page, 'Verification')).toContain('12 passed');

  await page.getByRole('radio', { name: 'Side by side' }).check();
  await textOf(file(page, 'app.py').locator('.diff-line-compare')).toMatch(/return 1.*return 2/s);
  for (const [line, body] of [
    ['line 2', 'Make it <three>'],
    ['old line 2', 'Keep a note of this'],
    ['line 1', 'Never mind'],
  ]) {
    await file(page, 'app.py')
      .getByRole('button', { name: `Comment on ${line}` })
      .last()
      .click();
    await page.keyboard.type(body);
    await page.keyboard.press('Control+Enter');
    await page.locator('.diff-widget .comment').getByText(body).waitFor();
  }
  await press(page.locator('.comment').filter({ hasText: 'Never mind' }), 'Delete the comment');
  for (const path of ['notes.md', 'app.py']) await page.getByLabel(`Seen: ${path}`).check();
  await expect.poll(async () => Object.keys((await client().changes.get(id)).seenFiles)).toHaveLength(2);

  await press(page, 'Revise (2)');
  await page.getByLabel('Message').fill("@sh sed -i 's/2/3/' app.py\n@say Now three");
  await press(page, 'Send');
  await textOf(card(page, 'Summary')).toContain('Now three');
  const { prompt } = (await client().jobs.get((await client().changes.get(id)).headJobId)).payload;
  expect(prompt).toMatch(/return 2.*Make it <three>/s);
  expect(prompt).toContain('Keep a note of this');
  expect(prompt).not.toContain('Never mind');

  await page.getByText('1 file changed since version 1.').waitFor();
  await page.getByText('Files: 1 of 2 seen').waitFor();
  await textOf(card(page, 'Other comments')).toMatch(/app.py:2.*Sent to the agent.*Make it <three>/s);
  await page.getByLabel('Show only those').check();
  await file(page, 'app.py').scrollIntoViewIfNeeded();
  await expect.poll(() => page.locator('.diff-code-selected').allTextContents()).toEqual(['    return 3']);
  expect(await page.locator('.diff-file').count()).toBe(1);
});

test('what is new is marked on a later visit, and a seen file stays seen', async () => {
  const { id } = await change(newRepository(), 'Grows', '@write one.txt 1');
  const page = await dashboard.open(`/review/${id.slice(0, 8)}`);
  await file(page, 'one.txt').waitFor();
  for (const key of 'js') await page.keyboard.press(key);
  await page.getByRole('link', { name: 'List' }).click();
  await client().jobs.wait((await client().changes.revise(id, { prompt: '@write two.txt 2' })).id);
  await textOf(row(page, 'Grows')).toContain('Changed since you looked');
  await page.reload();
  await page.getByRole('link', { name: 'Grows' }).click();
  await textOf(file(page, 'two.txt')).toContain('Changed');
  expect(await page.getByLabel('Seen: one.txt').isChecked()).toBe(true);
});

test('changes are walked, discarded, restored and landed by keyboard', async () => {
  const repository = newRepository();
  const first = await change(repository, 'First', '@write first.txt 1');
  const second = await change(repository, 'Second', '@write second.txt 2');
  const page = await dashboard.open('/review');
  await pressKey(page, 'N');
  await textOf(heading(page)).toContain('First');
  await pressKey(page, 'Shift+D');
  await stateOf(first).toBe('discarded');
  await pressKey(page, 'Shift+U');
  await stateOf(first).toBe('open');

  await pressKey(page, 'R');
  await page.locator('textarea:focus').waitFor();
  await page.keyboard.type('No Land, Discard or next');
  expect(await page.getByLabel('Message').inputValue()).toBe('No Land, Discard or next');
  await page.keyboard.press('Escape');
  // The field has the keys until the browser's next frame.
  await page.getByLabel('Message').waitFor({ state: 'detached' });

  await pressKey(page, 'Shift+L');
  await textOf(heading(page)).toContain('Landed');
  await textOf(card(page, 'Landing')).toContain('main');
  await pressKey(page, 'N');
  await textOf(heading(page)).toContain('Second');
  await stateOf(second).toBe('open');
  expect(repository.filesOf('main')).toEqual(['app.py', 'first.txt', 'notes.md']);
});

test('on a phone, a landing that is blocked says what to do, and works after that', async () => {
  const repository = newRepository();
  const { id } = await change(repository, 'Notes', '@write notes.md Theirs');
  repository.write({ 'notes.md': 'Mine\n' });
  const page = await dashboard.open(`/review/${id}`, PHONE);
  await tap(page, 'Land');
  await textOf(page.getByRole('alert')).toContain('notes.md');
  await textOf(heading(page)).toContain('Not landed');
  repository.git('checkout', 'notes.md');
  await tap(page, 'Land');
  await textOf(heading(page)).toContain('Landed');
  expect(readFileSync(join(repository.folder, 'notes.md'), 'utf8')).toContain('Theirs');
});

test('Land stays ready for a tap when the page changes after a scroll has moved its bar', async () => {
  const { id } = await change(newRepository(), 'Scrolled', '@sh seq 40 > lines.txt');
  const page = await dashboard.open(`/review/${id}`, PHONE);
  const land = page.getByRole('button', { name: 'Land', exact: true });
  await page.getByLabel('Comment on line 40').waitFor({ state: 'attached' });
  for (const top of [100_000, 0]) {
    await page.evaluate((top) => {
      scrollTo({ top });
      return new Promise((resolve) => addEventListener('scrollend', resolve));
    }, top);
    await expect.poll(() => land.isEnabled()).toBe(true);
    const [before, after] = await land.evaluate(async (button) => {
      const before = button.ariaDisabled;
      await document.body.append('');
      return [before, button.ariaDisabled];
    });
    expect(after).toBe(before);
  }
});

test('what an agent changed to mend a conflict is shown on the landed change', async () => {
  const repository = newRepository();
  const { id } = await change(repository, 'Clashes', ['@write notes.md Theirs', '@next', '@write notes.md Both']);
  repository.commit({ 'notes.md': 'Mine\n' });
  await client().changes.land(id);
  await stateOf({ id }).toBe('landed');
  const page = await dashboard.open(`/review/${id}`);
  await page.getByText('1 file changed since version 1, which you asked to land.').waitFor();
  await file(page, 'notes.md').scrollIntoViewIfNeeded();
  await expect.poll(() => page.locator('.diff-code-selected').allTextContents()).toContain('Both');
});

test('Land all lands the changes that were listed and left ticked, and none that came later', async () => {
  const repository = newRepository();
  const [kept, unticked] = await Promise.all(
    ['Kept', 'Unticked'].map((name) => change(repository, name, `@write ${name} x`)),
  );
  const page = await dashboard.open('/review');
  await press(page, 'Land all (2)');
  const late = await change(repository, 'Late', '@write Late x');
  await page.getByRole('checkbox', { name: 'Unticked' }).uncheck();
  await page.getByLabel('Method').selectOption('squash');
  await press(page.getByRole('dialog'), 'Land');
  await stateOf(kept).toBe('landed');
  for (const other of [unticked, late]) await stateOf(other).toBe('open');
  expect(repository.git('rev-list', '--count', 'main')).toBe('2');
  await page.getByRole('radio', { name: 'Landed' }).check();
  await textOf(row(page, 'Kept')).toContain('Verified');
});

test('a long diff is drawn only near the view, and all of its text can be found', async () => {
  const { id } = await change(newRepository(), 'Long', "@sh seq -f 'const line%g = true;' 5000 > long.js");
  const page = await dashboard.open(`/review/${id}`);
  await page.getByText('const line4321 = true;').waitFor({ state: 'attached' });
  await expect
    .poll(() => page.keyboard.press('End').then(() => page.getByLabel('Comment on line 5000').count()))
    .toBe(1);
  await page.locator('.diff-line:has([aria-label="Comment on line 5000"]) .hljs-keyword').waitFor();
  expect(await page.locator('.diff-line').count()).toBeLessThan(2500);
});

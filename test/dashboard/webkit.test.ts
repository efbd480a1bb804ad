import { afterAll, expect, test } from 'vitest';
import { createSandbox } from '../e2e/harness.ts';
import { gitRepository } from '../fakes/git-repository.ts';
import { hasWebKit, launchWebKit } from './webkit.ts';

const sandbox = createSandbox();
afterAll(sandbox.close);

const button = (name) => `//button[normalize-space()="${name}" or @aria-label="${name}"][not(@aria-disabled)]`;

test.runIf(hasWebKit)('in WebKit one signs in, submits, watches, stops, comments and lands', async () => {
  const repository = gitRepository(sandbox.folder, { README: 'Hello\n' });
  const [{ client, url }, browser] = await Promise.all([sandbox.up(), launchWebKit(sandbox)]);
  const shown = (selector) =>
    expect.poll(() => browser.evaluate(`document.querySelector('${selector}')?.innerText`), { interval: 200 });
  await browser.resize(450, 800);

  await browser.visit((await client.sessions.link('/remote')).url);
  await shown('body').toContain('Online');
  await browser.evaluate(`window.faults = [], ['error', 'unhandledrejection', 'securitypolicyviolation'].forEach(
    (name) => addEventListener(name, (event) => faults.push(event.message ?? String(event.reason ?? event.blockedURI))))`);
  await browser.click(button('New job'));
  await browser.type('//dialog//textarea', `@say **First** words\n@wait ${sandbox.folder}/go\n@say Later words\n@hang`);
  await browser.click(button('Submit'));
  await shown('.markdown strong').toBe('First');
  await shown('.transcript').not.toContain('Later words');
  repository.write({ go: '' });
  await shown('.transcript').toContain('Later words');
  await browser.click(button('Stop'));
  await shown('.page > header').toContain('Cancelled');
  expect(await browser.evaluate('faults')).toEqual([]);

  const payload = { prompt: '@write README Goodbye', cwd: sandbox.folder, worktree: true };
  const { id } = await client.jobs.wait((await client.jobs.submit({ type: 'session', payload })).id);
  for (const [path, text] of [
    [`/remote/${id}`, /Hello[^@]*Goodbye/],
    ['/', /Spend by day/],
    ['/fleet', /laptop/],
    ['/settings', /Default backend/],
    [`/review/${id}`, /Hello[^@]*Goodbye/],
  ]) {
    await browser.visit(url + path);
    // A diff that is far from the view has no `innerText`.
    await expect.poll(() => browser.evaluate(`document.querySelector('main')?.textContent`)).toMatch(text);
    expect([path, await browser.evaluate('document.documentElement.scrollWidth <= innerWidth')]).toEqual([path, true]);
  }

  await browser.click(button('Comment on line 1'));
  await browser.type('//textarea', 'A fond one');
  await browser.click('//form//button[@type="submit"][not(@aria-disabled)]');
  await shown('.comment').toContain('A fond one');
  await browser.click(button('Land'));
  await shown('.page > header').toContain('Landed');
  expect(repository.git('show', 'main:README')).toBe('Goodbye');
});

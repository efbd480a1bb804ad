import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { card, press, textOf, useDashboard } from './dashboard.ts';

const dashboard = useDashboard();

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

const give = (field, type, name) =>
  field.evaluate(
    (element, [type, name, data]) => {
      const files = new DataTransfer();
      files.items.add(new File([Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0))], name));
      const init = { bubbles: true, cancelable: true, clipboardData: files, dataTransfer: files };
      element.dispatchEvent(type === 'paste' ? new ClipboardEvent(type, init) : new DragEvent(type, init));
    },
    [type, name, PIXEL],
  );

const widthOf = (picture) => expect.poll(() => picture.evaluate((image) => image.naturalWidth));

test('files are pasted, dropped and chosen in the form, and what the job hands in is shown and downloaded', async () => {
  const page = await dashboard.open('/remote');
  await press(page, 'New job');
  const prompt = page.getByLabel('Prompt');
  await prompt.fill('@sh cp "$BIFROST_ATTACHMENTS"/image-2.png out.png; cp "$BIFROST_ATTACHMENTS"/notes.md .');
  for (const [type, name] of [
    ['paste', 'image.png'],
    ['paste', 'image.png'],
    ['drop', 'wrong.png'],
  ])
    await give(prompt, type, name);
  await press(page, 'Remove wrong.png');
  const choose = (name, buffer) =>
    page.locator('input[type=file]').setInputFiles({ name, mimeType: 'text/plain', buffer });
  await choose('big.log', Buffer.alloc(11 * 2 ** 20));
  await textOf(page.getByRole('dialog').getByRole('alert')).toContain('big.log (11 MB)');
  await choose('notes.md', Buffer.from('# Findings'));
  await page.getByText('More options').click();
  await page.getByLabel('Files to collect').fill('out.{png,jpg}, notes.md');
  await press(page, 'Submit');

  const artifacts = card(page, 'Artifacts');
  await widthOf(artifacts.getByRole('img', { name: 'out.png' })).toBe(1);
  await artifacts.getByRole('heading', { name: 'Findings' }).waitFor();
  expect(await card(page, 'Attachments').locator('summary .mono').allInnerTexts()).toEqual([
    'image.png',
    'image-2.png',
    'notes.md',
  ]);
  const [download] = await Promise.all([page.waitForEvent('download'), press(artifacts, 'Download out.png')]);
  expect([download.suggestedFilename(), readFileSync(await download.path(), 'base64')]).toEqual(['out.png', PIXEL]);
});

test("HTML and SVG do not run in the dashboard's origin, even with no content security policy", async () => {
  const { client, url } = dashboard.plane;
  const script = '<script>localStorage.ran = "yes"</script>';
  const attachments = [
    await client.files.upload(
      'a.svg',
      Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7">${script}</svg>`),
    ),
    await client.files.upload('a.html', Buffer.from(`<html>${script}<img src=x onerror="localStorage.ran='yes'">`)),
  ];
  const { id } = await dashboard.submit('Pages', '@say Seen', { payload: { attachments } });
  const page = await dashboard.open(`/remote/${id}`, { bypassCSP: true });
  const files = card(page, 'Attachments');
  const picture = files.getByRole('img', { name: 'a.svg' });
  await widthOf(picture).toBe(7);
  await files.getByText('a.html').click();
  await textOf(files.locator('pre')).toContain(script);

  const [download] = await Promise.all([page.waitForEvent('download'), press(files, 'Download a.html')]);
  const tab = await page.context().newPage();
  await expect(tab.goto(download.url())).rejects.toThrow(/Download is starting|ERR_ABORTED/);
  for (const { parts } of attachments) {
    await tab.goto(`${url}/api/remote-jobs/${id}/parts/${parts[0]}`);
    expect(await tab.evaluate(() => document.contentType)).toBe('application/json');
  }
  expect(await picture.getAttribute('src')).toMatch(/^data:/);
  expect(await page.evaluate(() => localStorage.ran)).toBeUndefined();
});

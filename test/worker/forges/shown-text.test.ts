import { expect, test } from 'vitest';
import { asShown, isPartial } from '../../../src/worker/forges/shown-text.ts';

const strangers = (markdown) => asShown(markdown, 'gitea');
const onGitHub = (markdown) => asShown(markdown, 'github');
const writers = (markdown) => asShown(markdown, 'writer');

test.each([
  '[//]: # (SECRET)',
  '> - [SECRET]:\r\n>   <SECRET>\r\n>   "SECRET"',
  '[a][SECRET]\n\n[SECRET]: /a "SECRET"',
  '\\`<!-- SECRET -->\\`',
  '`` ` `` <!-- SECRET --> `',
  '``` ` <!-- SECRET -->\n```',
  '<div>\n`<!-- SECRET -->`\n</div>',
  '<div><!--\n\nSECRET\n\n```\nSECRET\n```',
  'a <?SECRET?> <![CDATA[SECRET]]>',
  '<select><xmp><!-- SECRET -->',
  '![SECRET](/a.png "SECRET")',
  '```js SECRET\n```',
  '| a |\n|---|\n| b | SECRET |',
])('what is hidden in %j is left out, whoever wrote it', async (hiding) => {
  for (const read of [strangers, onGitHub, writers]) {
    expect(await read(`Shown.\n\n${hiding}`)).toMatch(/^Shown\.(?![\s\S]*SECRET)/);
  }
});

test.each([
  '[](/SECRET) ![](/SECRET)',
  '<div title="> SECRET"><!SECRET></ SECRET></div>',
  '<p hidden><b>SECRET</b></p>',
  '<object data="SECRET"></object>',
  'a <b title="SECRET"> <SECRET> <video>SECRET</video>',
  '[^a]: A SECRET\n\n    [^b]: A SECRET\n\n    A SECRET',
])("what is hidden in a stranger's %j is left out", async (hiding) => {
  for (const read of [strangers, onGitHub]) {
    expect(await read(`${hiding}\n\nShown.`)).toMatch(/^(?![\s\S]*SECRET)[\s\S]*Shown\.$/);
    expect(await read('Shown.\n\n<div title="\n\nSECRET')).toBe('Shown.');
  }
});

test.each(['It returns List<Object> here.', 'The <title> is empty.', '<script> is not escaped.'])(
  'what follows the stray tag in %j is kept where the forge shows it, and is known to be missing elsewhere',
  async (line) => {
    const markdown = `${line}\n\nSteps.`;
    expect(await writers(markdown)).toBe(markdown);
    expect(await onGitHub(markdown)).toBe(markdown.replace('<Object>', ''));
    expect(await strangers(markdown)).not.toContain('Steps');
    expect([await strangers(markdown), markdown].map(isPartial)).toEqual([true, false]);
  },
);

test("a writer's pasted screenshot and markup stay", async () => {
  const own = '<img width="400" src="https://example.com/a.png" />\n\n<Button onClick="go">\nSave\n</Button>';
  expect(await writers(own)).toBe(own);
});

test('what is shown keeps its form', async () => {
  const markdown = [
    '## Steps',
    '1. Open __init__.py\n2. See *this*:\n   - [ ] a < b && c in C:\\temp\n   - `<!-- &amp; \\* -->`',
    '> Quoted\n> twice',
    '```html\n<!-- kept -->\n\n[a]: b\n```',
    '    <indented>',
    'At https://example.com/?a=1&b=2',
  ].join('\n\n');
  expect(await strangers(markdown)).toBe(markdown);
  expect(await strangers('a | b\n-|-\n1 | 2\n\n<details><summary>Log</summary>\n\nx &lt; y<br>z</details>')).toBe(
    '| a | b |\n| 1 | 2 |\n\nLog\n\nx < y\nz',
  );
  const own = 'A Promise<void>, as [here](https://example.com/a)[^1]\n\n[^1]: And there';
  expect(await writers(own)).toBe(own);
});

test('a text that is very long or deep is cut, and a definition is not repeated', async () => {
  expect(await strangers(`Shown.\n\na <!-- ${'SECRET '.repeat(20_000)} -->`)).toBe('Shown.\n\n(The rest is left out.)');
  expect(await strangers(`Shown.\n\n${'- '.repeat(30_000)}a`)).toBe('Shown.');
  expect(await strangers(`Shown.\n\n${'<b>'.repeat(20_000)}`)).toMatch(/^Shown\./);
  const repeating = `${'[a] '.repeat(2000)}\n\n[a]: /${'b'.repeat(8000)}`;
  expect((await writers(repeating)).length).toBeLessThan(repeating.length);
});

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { PlaneVariables, settingsShape } from '../../src/protocol/plane-settings.ts';

const pagesIn = (folder: string, recursive: boolean) =>
  readdirSync(folder, { encoding: 'utf8', recursive })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name));

const PAGES = [...pagesIn('.', false), ...['docs', 'examples', 'plugin'].flatMap((folder) => pagesIn(folder, true))];

const proseOf = (page: string) => readFileSync(page, 'utf8').replace(/^ *(`{3,})[\s\S]*?^ *\1/gm, '');

/** As GitHub makes them: a heading that repeats gets a number. */
function anchorsOf(page: string): string[] {
  const headings = Array.from(proseOf(page).matchAll(/^#+ (.+)$/gm), ([, heading = '']) => heading);
  const slugs = headings.map((heading) =>
    heading
      .replace(/\]\([^)]*\)|[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-')
      .toLowerCase(),
  );
  return slugs.map((slug, place) => {
    const earlier = slugs.slice(0, place).filter((other) => other === slug).length;
    return earlier === 0 ? slug : `${slug}-${earlier}`;
  });
}

function linksOf(page: string) {
  const text = proseOf(page).replace(/`[^`\n]*`/g, '');
  return Array.from(text.matchAll(/\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]*))?\)/g), ([, path, anchor]) => ({
    file: path ? join(dirname(page), path) : page,
    anchor,
  }));
}

test.each(PAGES)('every link in %s leads to a file and a heading that exist', (page) => {
  const isDead = ({ file, anchor }: ReturnType<typeof linksOf>[number]) =>
    !existsSync(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
  expect(linksOf(page).filter(isDead)).toEqual([]);
});

test.each(['README.md', 'docs/README.md'])('%s links to every page of the docs', (index) => {
  const linked = [index, ...linksOf(index).map(({ file }) => file)];
  expect(pagesIn('docs', true).filter((page) => !linked.includes(page))).toEqual([]);
});

test("the configuration page has each of the plane's variables and settings", () => {
  const page = readFileSync('docs/configuration.md', 'utf8');
  const names = Object.keys({ ...PlaneVariables.shape, ...settingsShape });
  expect(names.filter((name) => !page.includes(`| \`${name}`))).toEqual([]);
});

test('the API page links to each group of routes in the reference', () => {
  const linked = linksOf('docs/api.md').map(({ anchor }) => anchor);
  const groups = anchorsOf('docs/api-reference.md').filter((anchor) => anchor.startsWith('routes-'));
  expect(groups).toContain('routes-jobs');
  expect(groups.filter((group) => !linked.includes(group))).toEqual([]);
});

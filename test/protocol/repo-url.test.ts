import fc from 'fast-check';
import { expect, test } from 'vitest';
import { forgeAddress } from '../../src/protocol/forge-address.ts';
import { allowedUrl, isSameRepository, repoUrlFault } from '../../src/protocol/repo-url.ts';

const SHOP = 'https://github.com/acme/shop';

test.each([
  SHOP,
  'HTTPS://GitHub.com/Acme/Shop.git/',
  'https://github.com:443/acme/shop',
  'git@github.com:acme/shop.git',
  'ssh://git@github.com:22/acme/shop',
])('%s is a good URL of the same repository', (url) => {
  expect([repoUrlFault(url), isSameRepository(url, SHOP)]).toEqual([undefined, true]);
});

test.each([
  '--upload-pack=touch x',
  '/srv/git/shop.git',
  '../shop',
  'file:///srv/git/shop.git',
  'ext::sh -c touch% x',
  'git://example.com/acme/shop',
  'ssh://-oProxyCommand=x/acme/shop',
  'git@-oProxyCommand=x:acme/shop',
  'git@example.com:-shop',
  'https://example.com/acme/../other/shop',
  'https://example.com/acme/%2e%2e/shop',
  'https://example.com/acme/shop?x=1',
  'https://example.com/acme/shop\nhost=other',
  'https://example.com',
])('%j is refused', (url) => expect(repoUrlFault(url)).toMatch(/must be a clone URL/));

test('a login in a URL is refused without being repeated', () => {
  expect(repoUrlFault('https://ada:hunter2@example.com/acme/shop')).toMatch(/^(?!.*hunter2).*password/);
});

test("an owner's URL covers what is under it and no more, and is the spelling that git gets", () => {
  const reached = (url) => allowedUrl(['git@github.com:acme', 'http://git.example:3000/team/tool'], url);
  expect(reached(`${SHOP}.git`)).toBe('git@github.com:acme/shop.git');
  expect(reached('http://git.example:3000/Team/tool.git')).toBe('http://git.example:3000/team/tool');
  const others = [
    'https://github.com/acme-other/shop',
    'https://github.com.example/acme/shop',
    'http://git.example:3001/team/tool',
    'http://git.example:3000/team/tool2',
  ];
  expect(others.map(reached)).toEqual(others.map(() => undefined));
});

test("whatever a job names, git is given an address under the owner's or none", () => {
  const piece = fc.constantFrom(...'/ / . .. - @ : ? # \\ %2f acme shop .git example.com'.split(' '), '\n', ' ');
  const start = fc.constantFrom('https://example.com/acme/', 'https://example.com', 'git@example.com:', '');
  const staysUnder = (head, pieces) => {
    const url = allowedUrl(['https://example.com/acme'], head + pieces.join(''));
    if (url) expect(`${new URL(url).href}/`).toMatch(/^https:\/\/example\.com\/acme\/[\w./~+-]*$/);
  };
  fc.assert(fc.property(start, fc.array(piece, { maxLength: 6 }), staysUnder), { seed: 1, numRuns: 3000 });
});

test.each([
  ['acme/shop', 'https://github.com', 'github'],
  [' github.com/acme/shop/ ', 'https://github.com', 'github'],
  ['https://www.github.com/acme/shop/issues?q=1', 'https://github.com', 'github'],
  ['git@codeberg.org:acme/shop.git', 'https://codeberg.org', 'gitea'],
  ['ssh://git@git.example:2222/acme/shop.git', 'https://git.example', undefined],
  ['http://git.example:3000/forge/acme/shop.git', 'http://git.example:3000/forge', undefined],
])('%j names a forge', (typed, url, kind) => expect(forgeAddress(typed)).toEqual({ url, repo: 'acme/shop', kind }));

test.each(['', 'shop', 'https://github.com/acme'])('%j names none', (typed) => {
  expect(forgeAddress(typed)).toBeUndefined();
});

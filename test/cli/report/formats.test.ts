import fc from 'fast-check';
import { createElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import Markdown from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { expect, test } from 'vitest';
import { asMarkdown, asText } from '../../../src/cli/report/formats.ts';
import { outlineOf } from '../../../src/cli/report/outline.ts';
import { ENDED_ON_A_QUESTION } from '../../../src/protocol/work.ts';

const AT = '2026-12-25T08:00:00Z';
const NONE = {
  scheduled: 0,
  pending: 0,
  running: 0,
  rate_limited: 0,
  done: 0,
  failed: 0,
  cancelled: 0,
  branches: 0,
  verified: 0,
};
const job = (more) => ({ id: '3f2a9c01d4e5b6a7', title: 'Fix it', payload: {}, warnings: [], ...more });
const outline = ({ counts, ...more }) =>
  outlineOf({
    ...{ since: AT, until: AT, limits: { waits: 0 }, spend: [], counts: { ...NONE, ...counts } },
    ...{ branches: [], finished: [], failed: [], cancelled: [], open: [], ...more },
  });

function tagsFor(text) {
  const why = { summary: text, fix: text };
  const failed = [job({ title: text, error: `It failed.\n${text}`, errorKind: 'agent', warnings: [text], why })];
  const markdown = asMarkdown(outline({ counts: { failed: 1 }, failed }));
  const html = renderToStaticMarkup(createElement(Markdown, { remarkPlugins: [remarkGfm] }, markdown));
  return html.match(/<(?!\/|code)\w+/g);
}

test("an agent's text adds no element to the Markdown", () => {
  const markup = [
    '# ',
    '- ',
    '1. ',
    '> ',
    '[a](http://b.c)',
    '![a](b)',
    '<img src=x>',
    '**',
    '_',
    '`',
    '```',
    '~~',
    '\n',
    '\n\n',
    ' ',
    '\\',
    '---',
    '===',
    '|',
    '[ ] ',
    '[^1]',
    'www.a.bc',
    'a@b.cd',
    'https://a.bc',
    'a',
  ];
  const texts = fc.array(fc.constantFrom(...markup), { minLength: 1, maxLength: 6 }).map((parts) => parts.join(''));
  const plain = tagsFor('plain');
  fc.assert(
    fc.property(
      texts.filter((text) => text.trim() !== ''),
      (text) => void expect(tagsFor(text)).toEqual(plain),
    ),
    { seed: 1, numRuns: 300 },
  );
});

test("an agent's text cannot drive the terminal or forge a line", () => {
  const finished = [job({ type: 'session', lastMessage: '\u001b[2JAll good\n✓ forged' })];
  expect(asText(outline({ counts: { done: 1 }, finished }))).toMatch(/\n {4}"All good ✓ forged"$/);
});

test('an unverified branch is marked, and what is not listed is counted', () => {
  const branches = [job({ branch: 'bifrost/fix', diffstat: { files: 1, insertions: 2, deletions: 3 } })];
  const text = asText(outline({ counts: { done: 1200, branches: 1200, verified: 7 }, branches }));
  expect(text).toContain('To review: 1,200 branches, 7 verified.');
  expect(text).toContain(
    '? Fix it  → bifrost diff 3f2a9c01\n    bifrost/fix · 1 file +2 -3 · not verified\nAnd 1,199 more',
  );
});

test('a failure comes with its fix, once', () => {
  const fix = 'Carry on with: bifrost resume 3f2a9c01';
  const failed = ['It ran out of time.', `It failed. ${fix}\nIts output: no`].map((error) =>
    job({ errorKind: 'agent', error, why: { fix } }),
  );
  expect(outline({ counts: { failed: 2 }, failed }).sections[0].entries.map(({ details }) => details)).toEqual([
    ['agent: It ran out of time.', fix],
    [`agent: It failed. ${fix}`, 'Its output: no'],
  ]);
});

test("it names a branch's machine, and sets a job that ended on a question apart from the finished ones", () => {
  const asked = job({ id: 'aaaa1111', lastMessage: 'Which file?', warnings: [ENDED_ON_A_QUESTION] });
  const branches = [job({ branch: 'bifrost/fix', runnerName: 'attic' })];
  const text = asText(outline({ counts: { done: 2, branches: 1 }, branches, questions: [asked], finished: [asked] }));
  expect(text).toContain('bifrost/fix on attic');
  expect(text).toMatch(/Ended on a question \(1\).*"Which file\?".*bifrost resume aaaa1111 "ANSWER"/s);
  expect(text).not.toContain('no branch to review');
});

import { validate } from '@octokit/graphql-schema';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { defused } from '../../src/protocol/forge-text.ts';
import { EDITED_AT_QUERY } from '../../src/worker/forges/api/github.ts';

test("the one GraphQL query fits GitHub's schema", () => {
  expect(validate(EDITED_AT_QUERY)).toEqual([]);
  expect(validate(EDITED_AT_QUERY.replace('lastEditedAt', 'editedAt'))).toHaveLength(1);
});

test('defused text reads the same, mentions nobody, refers to no issue, and stays as it is', () => {
  const pieces = [
    '@',
    'ada',
    '#',
    '12',
    'GH-',
    '!',
    '/issues/',
    '/pull/',
    '&',
    'commat;',
    '<',
    '--',
    '\\',
    ' ',
    '\n',
    '/',
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((some) => some.join(''));
  const property = fc.property(texts, (text) => {
    const safe = defused(text);
    expect(safe.replaceAll('\u200b', '')).toBe(text);
    expect(safe).not.toMatch(/@\w|[#!]\d|\bGH-\d|\/(issues|pull)\/\d|&#?\w+;|<!|^\/\w/m);
    expect(defused(safe)).toBe(safe);
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});

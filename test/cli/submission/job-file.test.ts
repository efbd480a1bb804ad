import { expect, test } from 'vitest';
import { parseJobFile } from '../../../src/cli/submission/job-file.ts';

const job = (prompt) => ({ type: 'session', payload: { prompt } });
const TWO = [job('a'), job('b')];

test.each([
  ['JSON with tabs', JSON.stringify(TWO, null, '\t')],
  ['JSON under jobs', JSON.stringify({ jobs: TWO })],
  [
    'a YAML list',
    '# Tonight\n- type: session\n  payload: {prompt: a}\n\n-\n- type: session\n  payload:\n    prompt: b\n',
  ],
  ['YAML documents', '---\ntype: session\npayload: {prompt: a}\n---\ntype: session\npayload: {prompt: b}\n---\n'],
  ['YAML with a merge', '- &usual {type: session, payload: {prompt: a}}\n- <<: *usual\n  payload: {prompt: b}\n'],
])('%s gives the same jobs', (_name, text) => {
  expect(parseJobFile(text, 'jobs')).toMatchObject({ jobs: TWO, isList: true });
});

test('one job is not a list, and a list of one is', () => {
  expect(parseJobFile(JSON.stringify(job('a')), 'job').isList).toBe(false);
  expect(parseJobFile(JSON.stringify([job('a')]), 'job').isList).toBe(true);
});

test('a field is found on its line, and a missing one on the line of what should hold it', () => {
  const { lineOf } = parseJobFile(
    '- type: a\n- type: b\n  payload:\n    prompt: x\n    fallback:\n      - {}\n      - backend: c\n',
    'f',
  );
  expect([
    lineOf(0, 'type'),
    lineOf(1, ''),
    lineOf(1, 'payload.fallback[1].backend'),
    lineOf(1, 'payload.mode'),
  ]).toEqual([1, 2, 7, 4]);
});

test.each([
  ['a missing comma', '{\n"type": "session"\n"payload": {}\n}', /^jobs, line 3: /],
  ['a repeated field', 'type: a\ntype: b\n', /^jobs, line 2: .*unique/],
  ['a tab as indentation', 'payload:\n\tprompt: a\n', /^jobs, line 2: Tabs/],
  ['a Markdown fence', '```yaml\ntype: a\n```\n', /^jobs, line 1: This is a Markdown fence/],
  ['a comment as in JavaScript', '// Tonight\n{"type": "a"}', /^jobs, line 1: A comment starts with #/],
  ['a no-break space', 'type:\u00a0a\npayload: {}\n', /^jobs, line 1: It has a no-break space/],
  ['an alias that contains itself', '- a: 1\n- &loop {payload: *loop}\n', /^jobs, line 2: .*circular/],
  ['nothing', '# Later\n', /^jobs holds no job/],
  ['endless nesting', '['.repeat(50_000), /^jobs, line 1: It is nested more than 64/],
])('%s is refused with its line', (_name, text, message) => {
  expect(() => parseJobFile(text, 'jobs')).toThrow(message);
});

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

test.each([
  ['a list', '- {name: setup, prompt: a}\n- {name: 2, prompt: b, after: setup}'],
  ['a list under tasks', 'Tasks:\n- {name: setup, prompt: a}\n- {Name: "2", Prompt: b, depends_on: [setup]}'],
  ['a map by name', 'setup:\n  prompt: a\n2:\n  prompt: b\n  needs: setup'],
  ['a map under jobs', 'jobs:\n  setup: {payload: {prompt: a}}\n  2: {prompt: b, after: setup, model: }'],
  ['a list of names', '- setup:\n    prompt: a\n- 2:\n    prompt: b\n    after: setup'],
])('%s gives the same chain', (_name, text) => {
  expect(parseJobFile(text, 'jobs').jobs).toEqual([
    { name: 'setup', payload: { prompt: 'a' } },
    { name: '2', after: ['setup'], payload: { prompt: 'b' } },
  ]);
});

test('a task adds to the defaults, replaces one, or takes one away', () => {
  const { jobs, lineOf } = parseJobFile(
    `defaults:
       cwd: app
       setup: npm ci
       verify: npm test
       timeout: 45 min
     tasks:
       - a
       - {prompt: b, worktree: yes, base: dev, verify-rounds: 5, max_cost: 2, auto_retry: no}
       - {prompt: c, worktree: no, verify: no, timeout: false, project: shop}`.replace(/^ {5}/gm, ''),
    'jobs',
  );
  const usual = { cwd: 'app', worktree: { setup: 'npm ci' }, verify: 'npm test', timeoutSeconds: 2700 };
  const own = { worktree: { setup: 'npm ci', base: 'dev' }, verify: { command: 'npm test', rounds: 5 } };
  expect(jobs).toEqual([
    { payload: { ...usual, prompt: 'a' } },
    { autoRetry: false, payload: { ...usual, ...own, prompt: 'b', budget: { costUsd: 2 } } },
    { payload: { prompt: 'c', worktree: false, project: 'shop' } },
  ]);
  expect([lineOf(1, 'payload.worktree.setup'), lineOf(1, 'payload.worktree.base')]).toEqual([3, 8]);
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
  ]).toEqual([1, 2, 7, 3]);
});

test.each([
  ['a missing comma', '{\n"type": "session"\n"payload": {}\n}', /^jobs, line 3: /],
  ['a repeated field', 'type: a\ntype: b\n', /^jobs, line 2: .*unique/],
  ['a tab as indentation', 'payload:\n\tprompt: a\n', /^jobs, line 2: Tabs/],
  ['a Markdown fence', '```yaml\ntype: a\n```\n', /^jobs, line 1: This is a Markdown fence/],
  ['a comment as in JavaScript', '// Tonight\n{"type": "a"}', /^jobs, line 1: A comment starts with #/],
  ['such a comment above compact JSON', '// Tonight\n{"tasks":["a"]}', /^jobs, line 1: A comment starts with #/],
  ['a list with no bullets', 'Fix a\nFix b\n', /^jobs, line 1: Each task .* dash and a space/],
  ['a list with numbers', 'tasks:\n  1. Fix a\n  2. Fix b\n', /^jobs, line 2: Each task .* dash and a space/],
  ['dashes with no space', '-Fix a\n-Fix b\n', /^jobs, line 1: Each task .* dash and a space/],
  ['a task that is indented too far', '- a\n- b\n  - c\n', /^jobs, line 3: YAML joins this line/],
  ['a no-break space', 'type:\u00a0a\npayload: {}\n', /^jobs, line 1: It has a no-break space/],
  ['an alias that contains itself', '- a\n- &loop {payload: *loop}\n', /^jobs, line 2: .*circular/],
  ['a number that would become a comment', '- a\n- Fix bug #12\n', /^jobs, line 2: YAML drops all from #/],
  ['a prompt with a colon', '- a\n- Fix this: it crashes\n', /^jobs, line 2: .*needs quotes/],
  ['a misspelt field', 'a:\n  prompt: a\n  verfy: x\n', /^jobs, line 3: .*Did you mean "verify"/],
  ['a misspelt prompt', 'backend: claude\npromt: a\n', /^jobs, line 2: .*Did you mean "prompt"/],
  ['a field under two names', '- prompt: a\n  cwd: a\n  folder: b\n', /^jobs, line 3: folder says again what line 2/],
  ['a name used twice', 'tasks:\n  a: x\n  b: y\n  a: z\n', /^jobs, line 4: "a" is here twice/],
  ['an unknown name', 'lint: {prompt: x}\nb:\n  after:\n    - lint\n    - lnit\n', /^jobs, line 5: .*mean "lint"/],
  ['a name that could begin an id', '- {prompt: x, after: add}\n', /^jobs, line 1: after has "add"/],
  ['a default outside defaults', 'tasks: [a]\nbackend: codex\n', /^jobs, line 2: .*Put it under defaults/],
  ['a field among the tasks', 'tasks:\n  a: b\n  verify: make\n', /^jobs, line 3: verify is a field/],
  ['too many tasks', '- a\n'.repeat(1001), /^jobs, line 1001: A file can hold 1000/],
  ['nothing', '# Later\n', /^jobs holds no job/],
  ['endless nesting', '['.repeat(50_000), /^jobs, line 1: It is nested more than 64/],
])('%s is refused with its line', (_name, text, message) => {
  expect(() => parseJobFile(text, 'jobs')).toThrow(message);
});

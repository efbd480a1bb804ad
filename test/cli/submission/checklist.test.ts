import { expect, test } from 'vitest';
import { parseChecklist } from '../../../src/cli/submission/checklist.ts';
import { parseStories } from '../../../src/cli/submission/stories.ts';

const prompts = (text) => parseChecklist(text, 'TODO.md').map(({ job }) => job.payload.prompt);

test.each([
  ['ticked and dropped items', '- [x] Old\n- [ ] One\n- [X] Old\n- [-] Dropped\n- [ ] Two'],
  ['other bullets', '* [ ] One\n\n1. []  Two\n2. [ ]'],
  ['headings and notes', '# Plan\n\nSome words.\n\n- a note\n- [a](link)\n- [ ] One\n\n## Later\n+\u00a0[\u00a0] Two'],
  ['examples and comments', '```\n- [ ] Example\n```\n<!--\n- [ ] Hidden\n-->\n- [ ] One\n- [ ] Two'],
  ['open items under a ticked one or a note', '- [x] Old\n\t- [ ] One\n- Billing\n  - [ ] Two'],
  ['no boxes at all', '- One\n- Two'],
])('a checklist with %s gives its open items', (_, text) => {
  expect(prompts(text)).toEqual(['One', 'Two']);
});

test('what is nested in an open item is part of its job', () => {
  expect(prompts('- [ ] One\n  in `a.ts`\n  - [ ] step\n    - deeper\n- [ ] Two')).toEqual([
    'One\nin `a.ts`\n- [ ] step\n  - deeper',
    'Two',
  ]);
});

test.each(['- [ ] One\n-[ ] Two', '# Plan\n[ ] One', '- [ ] One\n- **[ ] Two**', '# Plan\n    - [ ] One'])(
  '%j loses no item unsaid',
  (text) => {
    expect(() => prompts(text)).toThrow('TODO.md, line 2: Markdown does not take this for an item.');
  },
);

test('the stories that do not pass become jobs in the order of their priority, with all that they say', () => {
  const userStories = [
    { id: 'US-1', title: 'Old', priority: 1, passes: true },
    { id: 'US-2', title: 'Last', priority: 3, passes: 'false', notes: '' },
    { id: 3, title: 'First', description: 'As a user…', acceptanceCriteria: ['A', 'B'], priority: 2, notes: 'Mind C' },
  ];
  expect(parseStories(JSON.stringify({ project: 'Shop', userStories }), 'prd.json').map(({ job }) => job)).toEqual([
    {
      name: '3',
      title: 'First',
      payload: { prompt: 'First\n\nAs a user…\n\nAcceptance criteria:\n- A\n- B\n\nNotes:\nMind C' },
    },
    { name: 'US-2', title: 'Last', payload: { prompt: 'Last' } },
  ]);
});

test('a task file is no list of stories, and an unclear passes is named', () => {
  expect(parseStories('- Make sure that it passes', 'tasks.yaml')).toBeUndefined();
  expect(() => parseStories('[\n{"title": "a", "passes": "partly"}]', 'prd.json')).toThrow('line 2: passes must be');
});

test('a story waits for those that it depends on, unless they pass', () => {
  const userStories = [
    { id: 'US-1', title: 'Old', passes: true },
    { id: 2, title: 'Table' },
    { id: 'US-3', title: 'Page', dependsOn: ['US-1', 2] },
  ];
  expect(parseStories(JSON.stringify({ userStories }), 'prd.json').map(({ job }) => job.after)).toEqual([
    undefined,
    ['2'],
  ]);
});

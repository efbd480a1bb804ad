import { expect, test } from 'vitest';
import { typedComment } from '../../../src/cli/changes/typed-comment.ts';

test.each(['src/a.ts:12', './src/a.ts:12:', 'src/a.ts:12:5', 'src/a.ts#L12'])('%s is a place', (place) => {
  expect(typedComment([place, 'Rename', 'this'])).toEqual({ path: 'src/a.ts', line: 12, body: 'Rename this' });
});

test('a range is kept in the text, and a path may have spaces', () => {
  expect(typedComment(['my notes.md:3-9', 'Cut'])).toEqual({ path: 'my notes.md', line: 3, body: 'Lines 3 to 9: Cut' });
});

test.each([[['Wait until 10:30']], [['http://localhost:3000', 'is down']], [['Add', 'a', 'test']]])(
  '%j is about the whole change',
  (words) => expect(typedComment(words)).toEqual({ body: words.join(' ') }),
);

test('a place with no text is refused', () => {
  expect(() => typedComment(['src/a.ts:12'])).toThrow('has no text');
});

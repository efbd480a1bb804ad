import { expect, test } from 'vitest';
import { questionText } from '../../src/protocol/asking.ts';

test('no part of a request can hide from the person who is asked to allow it', () => {
  const text = 'ls \u001b]0;; rm -rf ~\u0007\r\u202e\n\techo é';
  expect(questionText({ kind: 'permission', tool: 'Bash', text, options: [] })).toBe(
    'It asks for permission to use Bash:\nls \\u{1b}]0;; rm -rf ~\\u{7}\\u{d}\\u{202e}\n\techo é',
  );
});

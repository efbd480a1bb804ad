import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonText, printable } from '../../../src/cli/output/terminal.ts';

const pieces = [
  '\x1b',
  '[',
  ']',
  '2J',
  '0;title',
  '\x07',
  '\x9b',
  '\x7f',
  '\b',
  '\r',
  '\n',
  '\t',
  '\0',
  '\u202e',
  'é',
  '"',
];
const hostileText = fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((list) => list.join(''));

const obeyed = (text) =>
  [...text].filter(
    (char) => !'\n\t'.includes(char) && (char < ' ' || (char >= '\x7f' && char <= '\x9f') || char === '\u202e'),
  );

test('no text keeps a character that a terminal obeys', () => {
  fc.assert(
    fc.property(hostileText, (text) => void expect(obeyed(printable(text))).toEqual([])),
    { seed: 1 },
  );
});

test('JSON is as harmless, and loses nothing', () => {
  fc.assert(
    fc.property(hostileText, (text) => {
      expect(obeyed(jsonText({ text }, 2))).toEqual([]);
      expect(JSON.parse(jsonText(text))).toBe(text);
    }),
    { seed: 1 },
  );
});

test('coloured output, Windows line ends and progress bars stay readable', () => {
  expect(printable('\x1b[31mred\x1b[0m\t🌈\r\n10%\r20%\n')).toBe('red\t🌈\n10%\n20%\n');
});

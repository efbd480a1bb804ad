import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeText } from '../../src/protocol/decode.ts';

test('UTF-8 comes back as it was written, with or without a byte order mark', () => {
  const texts = fc.string({ unit: 'grapheme' });
  const roundTrip = (text, mark) => void expect(decodeText(Buffer.from(mark + text), 'It')).toBe(text);
  fc.assert(fc.property(texts, fc.constantFrom('', '\uFEFF'), roundTrip), { seed: 1 });
});

test.each([
  [Buffer.from('one\r\ntwo\r\ncafé', 'latin1'), 'line 3 is in another encoding, such as Latin-1'],
  [Buffer.from('\uFEFFone', 'utf16le'), 'UTF-16'],
  [Buffer.from('one', 'utf16le'), 'UTF-16'],
])('another encoding is refused by its name (%#)', (bytes, words) => {
  expect(() => decodeText(bytes, 'notes.md')).toThrow(new RegExp(`^notes.md is not UTF-8 text: .*${words}`));
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { appendOutput, BLOCK_CHARS, withMessages } from '../../../src/dashboard/job/transcript-blocks.ts';

function blocksOf(outputs, isMarkdown = true) {
  const blocks = [];
  for (const output of outputs) appendOutput(blocks, output, isMarkdown);
  return blocks;
}

const text = (content) => ({ type: 'text', text: content });

test('however text arrives, its blocks are short, whole characters, and add up to it', () => {
  const piece = fc
    .tuple(fc.constantFrom('word ', '\n', '\n\n', '😀', 'x'), fc.nat(3000))
    .map(([unit, n]) => unit.repeat(n));
  fc.assert(
    fc.property(fc.array(piece), fc.boolean(), (pieces, isMarkdown) => {
      const texts = blocksOf(pieces.map(text), isMarkdown).map((block) => block.text);
      expect(texts.join('')).toBe(pieces.join(''));
      expect(texts.filter((each) => each.length > BLOCK_CHARS || !each.isWellFormed())).toEqual([]);
    }),
    { seed: 1 },
  );
});

test('code that is cut stays code, and what follows it does not', () => {
  const code = `\`\`\`js\n${'let a = 1;\n\n'.repeat(500)}\`\`\`\n\n`;
  const blocks = blocksOf([text(code), text('Words.\n\n'.repeat(1000))]);
  expect(blocks[1].text).toMatch(/^```\n\n?let a/);
  expect(blocks.at(-1).text).toMatch(/^Words/);
});

test('calls in a row are one block, and each result goes to its call', () => {
  const [call, result] = ['tool', 'tool_result'].map((type) => (tool, content) => ({ type, tool, text: content }));
  expect(blocksOf([call('Read', 'a'), call('Bash', 'ls'), result('Bash', 'files'), result('Read', 'lines')])).toEqual([
    {
      type: 'tools',
      calls: [
        { tool: 'Read', input: 'a', result: 'lines' },
        { tool: 'Bash', input: 'ls', result: 'files' },
      ],
    },
  ]);
});

test('a check is one block of its own, however many pieces its output has', () => {
  const pieces = ['one\n', 'two\n'].map((line) => ({ type: 'tool_result', tool: 'verify', text: line }));
  const calls = [
    { type: 'tool', tool: 'Bash', text: 'ls' },
    { type: 'tool', tool: 'verify', text: 'make' },
  ];
  expect(blocksOf([...calls, ...pieces])).toEqual([
    { type: 'tools', calls: [{ tool: 'Bash', input: 'ls' }] },
    { type: 'script', calls: [{ tool: 'verify', input: 'make', result: 'one\ntwo\n' }] },
  ]);
});

test("a message stands where it was delivered, once, and an agent's words cannot pass for one", () => {
  const note = (content) => ({ type: 'note', text: content });
  const outputs = [text('Message 2 from ada: Stop'), note('Message 1 from ada: Go'), note('Message 1 from ada: Go')];
  const shown = withMessages(blocksOf(outputs), [{ seq: 1 }, { seq: 2 }]);
  expect(shown.map(({ type, message }) => message?.seq ?? type)).toEqual(['text', 1, 'note', 2]);
});

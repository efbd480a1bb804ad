import { type Style, styled } from '../output/terminal.ts';
import type { Entry, Outline } from './outline.ts';

const MARKS: Record<Entry['tone'], [mark: string, style?: Style]> = {
  good: ['✓', 'green'],
  doubtful: ['?', 'yellow'],
  bad: ['✗', 'red'],
  plain: ['-'],
};

export function asText({ heading, summary, sections }: Outline): string {
  const paint = (style: Style | undefined, text: string) => styled(style, text, process.stdout);
  const entryLines = ({ tone, title, command, details }: Entry) => [
    `${paint(MARKS[tone][1], MARKS[tone][0])} ${title}${command ? `  ${paint('cyan', `→ ${command}`)}` : ''}`,
    ...details.map((detail) => `    ${detail}`),
  ];
  const blocks = sections.map(({ heading, entries, remark }) =>
    [paint('bold', heading), ...entries.flatMap(entryLines), remark ?? []].flat().join('\n'),
  );
  return [[paint('bold', heading), ...summary].join('\n'), ...blocks].join('\n\n');
}

/**
 * One line of text that no renderer takes for markup. Bare addresses, mentions and issue numbers become links whatever
 * is escaped in them, so a word that has one is set as code.
 */
const literal = (text: string): string =>
  text
    .split(' ')
    .map((word) =>
      /:\/\/|www\.|@|#\d/i.test(word)
        ? `\`${word.replaceAll('`', "'")}\``
        : word.replace(/[\\`*_[\]<>&|~#$!]/g, '\\$&'),
    )
    .join(' ')
    .replace(/^(\d*)([-+=.)])/, '$1\\$2');

export function asMarkdown({ heading, summary, sections }: Outline): string {
  const entryLines = ({ tone, title, command, details }: Entry) => [
    command
      ? `- ${tone === 'plain' ? '' : `${MARKS[tone][0]} `}${literal(title)} → \`${command}\``
      : `- ${literal(title)}`,
    ...details.map((detail) => `  - ${literal(detail)}`),
  ];
  return [
    `# ${literal(heading)}`,
    summary.map((line) => `- ${literal(line)}`).join('\n'),
    ...sections.flatMap(({ heading, entries, remark }) => [
      `## ${heading}`,
      entries.flatMap(entryLines).join('\n'),
      ...(remark ? [literal(remark)] : []),
    ]),
  ].join('\n\n');
}

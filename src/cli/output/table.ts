import { cutEnd } from '../../protocol/text.ts';
import { oneLine, type Style, styled } from './terminal.ts';

export type Cell = string | { text: string; style?: Style };

const GAP = 2;
const MIN_LAST_COLUMN = 30;

/** Loading Unicode's widths takes as long as starting Node, so ASCII goes without. */
const measureFor = async (texts: string[]): Promise<(text: string) => number> =>
  texts.every((text) => /^[ -~]*$/.test(text)) ? (text) => text.length : (await import('string-width')).default;

/** On a terminal the last column is cut to fit. */
export async function printTable(headings: string[], rows: Cell[][]): Promise<void> {
  const { stdout } = process;
  const lines = [headings.map((text): Cell => ({ text, style: 'bold' })), ...rows].map((row) =>
    row.map((cell) => (typeof cell === 'string' ? { text: oneLine(cell) } : { ...cell, text: oneLine(cell.text) })),
  );
  const widthOf = await measureFor(lines.flatMap((row) => row.slice(0, -1).map(({ text }) => text)));
  const widths = headings
    .slice(0, -1)
    .map((_, column) => lines.reduce((widest, row) => Math.max(widest, widthOf(row[column]?.text ?? '')), 0) + GAP);
  const used = widths.reduce((sum, width) => sum + width, 0);
  const room = stdout.columns ? Math.max(stdout.columns - used, MIN_LAST_COLUMN) : Infinity;
  const format = ({ text, style }: Exclude<Cell, string>, column: number) => {
    const width = widths[column];
    if (width === undefined) return styled(style, cutEnd(text, room), stdout);
    return styled(style, text, stdout) + ' '.repeat(width - widthOf(text));
  };
  stdout.write(lines.map((row) => `${row.map(format).join('').trimEnd()}\n`).join(''));
}

/** Names and values, aligned. A value that is null or empty is left out. */
export function aligned(entries: [name: string, value: string | number | false | null | undefined][]): string {
  const shown = entries.filter(([, value]) => value || value === 0);
  const width = Math.max(...shown.map(([name]) => name.length)) + GAP;
  const indented = (value: unknown) =>
    String(value)
      .trimEnd()
      .replaceAll('\n', `\n${' '.repeat(width)}`);
  return shown.map(([name, value]) => name.padEnd(width) + indented(value)).join('\n');
}

import { cutEnd } from '../../protocol/text.ts';
import { oneLine, type Style, styled } from './terminal.ts';

export type Cell = string | { text: string; style?: Style };

const GAP = 2;
const MIN_LAST_COLUMN = 28;
const MIN_CUT_COLUMN = 12;

/** Loading Unicode's widths takes as long as starting Node, so ASCII goes without. */
const measureFor = async (texts: string[]): Promise<(text: string) => number> =>
  texts.every((text) => /^[ -~]*$/.test(text)) ? (text) => text.length : (await import('string-width')).default;

/** What gives way on a terminal that is too narrow, by heading. */
export interface Narrowing {
  /** Left out, in this order, but first those that say the same in every row. */
  spare?: string[];
  /** Cut, if that is not enough. */
  cut?: string;
}

interface Column {
  heading: string;
  cells: Exclude<Cell, string>[];
  width: number;
}

const isUniform = ({ cells }: Column) => new Set(cells.slice(1).map(({ text }) => text)).size === 1;

const widthBeforeLast = (columns: Column[]) => columns.slice(0, -1).reduce((sum, { width }) => sum + width + GAP, 0);

function fitted(all: Column[], room: number, { spare = [], cut }: Narrowing): Column[] {
  let columns = all;
  const excess = () => widthBeforeLast(columns) + Math.min(columns.at(-1)?.width ?? 0, MIN_LAST_COLUMN) - room;
  const spares = spare.flatMap((name) => all.filter(({ heading }) => heading === name));
  for (const column of new Set([...spares.filter(isUniform), ...spares]))
    if (excess() > 0) columns = columns.filter((other) => other !== column);
  const narrowed = (column: Column | undefined, width: number) =>
    columns.map((each) => (each === column && width < each.width ? { ...each, width } : each));
  const long = columns.find(({ heading }) => heading === cut);
  if (long) columns = narrowed(long, Math.max(long.width - excess(), MIN_CUT_COLUMN));
  return narrowed(columns.at(-1), Math.max(room - widthBeforeLast(columns), MIN_LAST_COLUMN));
}

/** On a terminal it is made to fit, and the last column is cut. A pipe gets all of it. */
export async function printTable(headings: string[], rows: Cell[][], narrowing: Narrowing = {}): Promise<void> {
  const { stdout } = process;
  const lines = [headings.map((text): Cell => ({ text, style: 'bold' })), ...rows].map((row) =>
    row.map((cell) => (typeof cell === 'string' ? { text: oneLine(cell) } : { ...cell, text: oneLine(cell.text) })),
  );
  const widthOf = await measureFor(lines.flatMap((row) => row.slice(0, -1).map(({ text }) => text)));
  const all = headings.map((heading, index): Column => {
    const cells = lines.map((row) => row[index] ?? { text: '' });
    return { heading, cells, width: cells.reduce((widest, { text }) => Math.max(widest, widthOf(text)), 0) };
  });
  const columns = stdout.columns ? fitted(all, stdout.columns, narrowing) : all;
  function format({ cells, width }: Column, line: number): string {
    const { text = '', style } = cells[line] ?? {};
    const shown = widthOf(text) > width ? cutEnd(text, width) : text;
    return styled(style, shown, stdout) + ' '.repeat(Math.max(width - widthOf(shown), 0) + GAP);
  }
  const lineText = (line: number) => columns.map((column) => format(column, line)).join('');
  stdout.write(lines.map((_, line) => `${lineText(line).trimEnd()}\n`).join(''));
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

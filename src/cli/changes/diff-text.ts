// A patch for reading: each line has the number that a comment names it by.

import type { FileDiff } from '../../protocol/patch.ts';
import type { FileNews } from '../../protocol/patch-news.ts';
import { escaped, oneLine, type Style, styled } from '../output/terminal.ts';

const STYLES: Record<string, Style | undefined> = { '+': 'green', '-': 'red', '\\': 'dim' };

const paint = (style: Style | undefined, text: string) => styled(style, text, process.stdout);

/** What a terminal would obey or hide is shown as an escape: a reviewer must see all that a line holds. */
const visible = (line: string) => escaped(line.replace(/\r$/, ''));

const lineText = (margin: string, line: string) =>
  `${paint('dim', margin.padStart(10))} ${paint(STYLES[line.charAt(0)], visible(line))}`;

function* hunkLines({ oldStart, newStart, lines }: FileDiff['hunks'][number]): Generator<string> {
  let [before, after] = [oldStart, newStart];
  for (const line of lines) {
    const numbers = [/^[- ]/.test(line) ? before++ : '', /^[+ ]/.test(line) ? after++ : ''];
    yield lineText(numbers.map((number) => String(number).padStart(5)).join(''), line);
  }
}

const nameOf = ({ path, insertions, deletions, remarks }: FileDiff) =>
  oneLine([`${path} +${insertions} -${deletions}`, ...remarks].join(', '));

export function diffText(heading: string, files: FileDiff[]): string {
  const list = files.length > 1 ? files.map((file) => `  ${nameOf(file)}`) : [];
  const sections = files.map((file) => {
    const hunks = file.hunks.map((hunk) => [...hunkLines(hunk)].join('\n'));
    return [paint('bold', nameOf(file)), hunks.join(`\n${paint('dim', '…'.padStart(10))}\n`)].join('\n').trimEnd();
  });
  return [[paint('cyan', heading), ...list].join('\n'), ...sections].join('\n\n');
}

export function newsText(heading: string, news: FileNews[]): string {
  const lines = news.flatMap(({ path, fresh, undone }) => [
    paint('bold', oneLine(path)),
    ...undone.map(({ text }) => lineText('undone', text)),
    ...fresh.map(({ line, text }) => lineText(String(line), text)),
  ]);
  return [
    paint(
      'cyan',
      news.length > 0
        ? heading
        : `${heading}: none of the change's own lines. It may have merged the target, and kept both sides of a conflict.`,
    ),
    ...lines,
  ].join('\n');
}

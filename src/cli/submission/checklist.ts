// The open items of a Markdown checklist, such as a TODO.md.
import { fromMarkdown } from 'mdast-util-from-markdown';
import { UsageError } from '../exit.ts';
import type { Fields } from './overlay.ts';

export interface OpenItem {
  job: Fields;
  line: number;
}

type Root = ReturnType<typeof fromMarkdown>;
type Node = Root | Root['children'][number];

/** Any other mark in the box, such as `x` or `-`, closes the item. */
const BOX = /^\[([^\]\n]?)\](?![([])\s*/;
/** An open box on a line that Markdown does not take for an item. */
const STRAY_BOX = /^\s*(?:[-*+•–]|\d+[.)])?\s*(?:\[\s?\]|☐)/;

function* descendants(node: Node): Generator<Node> {
  yield node;
  if ('children' in node) for (const child of node.children) yield* descendants(child);
}

const linesOf = ({ position }: Node) => ({ first: position?.start.line ?? 1, last: position?.end.line ?? 1 });

/** What an item says, with all that is nested in it, and without its bullet and indent. */
function textOf(item: Node, source: string): string {
  const start = 'children' in item ? item.children[0]?.position?.start : undefined;
  if (!start) return '';
  const indent = new RegExp(`\\n[ \\t]{1,${start.column - 1}}`, 'g');
  return source.slice(start.offset, item.position?.end.offset).replace(indent, '\n');
}

/** What is nested in an open item belongs to its job. In a list with no boxes, every item is open. */
export function parseChecklist(source: string, name: string): OpenItem[] {
  const nodes = [...descendants(fromMarkdown(source))];
  const items = nodes
    .filter(({ type }) => type === 'listItem')
    .map((item) => ({ ...linesOf(item), text: textOf(item, source) }));
  const hasBoxes = items.some(({ text }) => BOX.test(text));
  const open: typeof items = [];
  for (const item of items) {
    const isOpen = hasBoxes ? BOX.exec(item.text)?.[1]?.trim() === '' : true;
    if (isOpen && item.first > (open.at(-1)?.last ?? 0)) open.push(item);
  }

  const isQuoted = (node: Node) =>
    node.type === 'html' || (node.type === 'code' && /^\s*(```|~~~)/.test(source.slice(node.position?.start.offset)));
  const spans = nodes.filter(isQuoted).map(linesOf);
  const starts = new Set(items.map(({ first }) => first));
  const isStray = (text: string, line: number) =>
    STRAY_BOX.test(text) && !starts.has(line) && !spans.some(({ first, last }) => first <= line && line <= last);
  const stray = source.split('\n').findIndex((text, index) => isStray(text, index + 1));
  if (stray >= 0) {
    throw new UsageError(
      `${name}, line ${stray + 1}: Markdown does not take this for an item. Start it like "- [ ] ", in line with its list.`,
    );
  }
  if (items.length === 0)
    throw new UsageError(`${name} has no list to split. An item looks like: - [ ] Fix the flaky test`);

  return open.flatMap(({ first: line, text }) => {
    const prompt = text.replace(BOX, '').trim();
    return prompt ? { job: { payload: { prompt } }, line } : [];
  });
}

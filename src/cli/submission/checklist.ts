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

/** The parser takes seconds for more. */
const MAX_CHARS = 200_000;

/** Any other mark in the box, such as `x` or `-`, closes the item. */
const BOX = /^\[([^\]\n]?)\](?![([])\s*/;
/** What a reader takes for an open item, though it may be in bold or lack its bullet. */
const LOOKS_OPEN = /^\s*([^\s\p{L}]{1,8}\s+)?[^\s`]{0,8}(\[\s\]|☐)|^[\s*+-]*\[\]\s/u;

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

/** The number of the first line that looks like an open item and is none, outside examples and comments. */
function strayLine(source: string, nodes: Node[], boxLines: Set<number>): number | undefined {
  const isFenced = ({ position }: Node) => /^\s*(```|~~~)/.test(source.slice(position?.start.offset));
  const quoted = nodes.filter((node) => node.type === 'html' || (node.type === 'code' && isFenced(node))).map(linesOf);
  return source
    .split('\n')
    .flatMap((text, index) => (LOOKS_OPEN.test(text) ? index + 1 : []))
    .find((line) => !boxLines.has(line) && !quoted.some(({ first, last }) => first <= line && line <= last));
}

/** What is nested in an open item belongs to its job. In a list with no boxes, every item is open. */
export function parseChecklist(text: string, name: string): OpenItem[] {
  if (text.length > MAX_CHARS)
    throw new UsageError(`${name} is over the ${MAX_CHARS} characters that --split reads. Divide it.`);
  // Text that is pasted from a web page has no-break spaces, which Markdown takes for letters.
  const source = text.replaceAll('\u00a0', ' ');
  const nodes = [...descendants(fromMarkdown(source))];
  const items = nodes.flatMap((node) =>
    node.type === 'listItem' ? { ...linesOf(node), text: textOf(node, source) } : [],
  );
  const boxed = items.filter(({ text }) => BOX.test(text));
  const stray = strayLine(source, nodes, new Set(boxed.map(({ first }) => first)));
  if (stray) {
    const fix = 'Start it like "- [ ] ", in line with its list.';
    throw new UsageError(`${name}, line ${stray}: Markdown does not take this for an item. ${fix}`);
  }
  if (items.length === 0) throw new UsageError(`${name} has no list to split. An item looks like: - [ ] Fix the test`);

  const outermost: typeof items = [];
  for (const item of boxed.length > 0 ? boxed.filter(({ text }) => /^\[ ?\]/.test(text)) : items) {
    if (item.first > (outermost.at(-1)?.last ?? 0)) outermost.push(item);
  }
  return outermost.flatMap(({ first: line, text }) => {
    const prompt = text.replace(BOX, '').trim();
    return prompt ? { job: { payload: { prompt } }, line } : [];
  });
}

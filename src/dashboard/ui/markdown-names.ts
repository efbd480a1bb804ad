// Agents write file names, globs and paths without backticks. What only looks like Markdown is shown as it was written.
import type { Nodes, Parent, PhrasingContent, Root } from 'mdast';

export const isWebUrl = (url: string): boolean => /^https?:\/\//i.test(url);

/** As in `__init__`, `src/*.ts`, `2*3*4` and `*.test.*`. */
function isPartOfName(before: string, written: string, after: string): boolean {
  const isJoined = /[\w/\\.]$/.test(before) || /^[./]?\w/.test(after);
  return isJoined || /^__\w+__$|^\*+([./]).*\1\*+$/.test(written);
}

function asWritten(node: Nodes, source: string): PhrasingContent[] | undefined {
  const [start, end] = [node.position?.start.offset ?? 0, node.position?.end.offset ?? 0];
  const written = source.slice(start, end);
  if (node.type === 'emphasis' || node.type === 'strong') {
    const isName = isPartOfName(source.charAt(start - 1), written, source.slice(end, end + 2));
    return isName ? [{ type: 'text', value: written }] : undefined;
  }
  if (node.type === 'image' && !isWebUrl(node.url)) return [{ type: 'text', value: written }];
  if (node.type !== 'link' || isWebUrl(node.url) || !written.startsWith('[')) return undefined;
  // As in `handlers[name](event)`.
  if (/[\w\])]/.test(source.charAt(start - 1))) return [{ type: 'text', value: written }];
  return [...node.children, { type: 'text', value: ' ' }, { type: 'inlineCode', value: node.url }];
}

function restore(parent: Parent, source: string): void {
  parent.children = parent.children.flatMap((node) => {
    if ('children' in node) restore(node, source);
    return asWritten(node, source) ?? [node];
  });
}

/** A plugin for remark, to follow remark-gfm. */
export function keepNames(this: { data: () => object }) {
  const { micromarkExtensions } = this.data() as { micromarkExtensions: object[] };
  // A backslash is more often part of a path than an escape, and `[INFO]: done` is no link's definition.
  micromarkExtensions.push({ disable: { null: ['characterEscape', 'definition'] } });
  return (tree: Root, file: unknown) => restore(tree, String(file));
}

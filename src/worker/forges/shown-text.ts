// Markdown as its reader sees it on a forge. It is written anew from what a parser finds, so that whatever is not named
// here stays out: link definitions, titles, an image's alt text, a row's spare cells, HTML's comments and attributes.
// The parser is markdown-it, since the time of mdast's grows with the square of a list's depth.
import MarkdownIt, { type Token } from 'markdown-it';
import footnotes from 'markdown-it-footnote';
import type { ForgeKind } from '../../protocol/forge.ts';

/** GitHub takes 65,536 characters, and Gitea any number. */
const READ_CHARS = 100_000;
const LEFT_OUT = '\n\n(The rest is left out.)';
const HIDDEN = '(hidden HTML)';

/** A forge or a browser may show nothing of what these hold. */
const HIDING = '[hidden],audio,math,noscript,nostyle,rp,svg,template,video';
const RAW_TAGS = ['iframe', 'noembed', 'noframes', 'plaintext', 'script', 'style', 'textarea', 'title', 'xmp'];
const HIDING_ON_GITEA = [HIDING, ...RAW_TAGS, 'object'].join();
/** GitHub shows such a tag as text, by the GFM specification. */
const RAW_TAG_START = new RegExp(`<(?=/?(${RAW_TAGS.join('|')})[\\s/>])`, 'gi');

const COMMENT = /(<!--[\s\S]*?(?:-->|$))/;

const parser = new MarkdownIt({ html: true, maxNesting: 30 })
  .use(footnotes)
  .disable(['footnote_inline', 'footnote_ref', 'footnote_tail']);
const { escapeHtml, unescapeAll } = parser.utils;

/** Gives an address that has not been given yet, since one definition can serve any number of links. */
type AddressOf = (token: Token) => string | undefined;

const asTextButComments = (html: string): string =>
  html
    .split(COMMENT)
    .map((part, place) => (place % 2 === 1 ? part : escapeHtml(part)))
    .join('');

function inlineHtml(tokens: Token[], addressOf?: AddressOf): string {
  let address: string | undefined;
  const htmlOf = (token: Token): string => {
    const { type, markup, content } = token;
    switch (type) {
      case 'html_inline':
        return addressOf && !/^<[!?]/.test(content) ? escapeHtml(content) : content;
      case 'softbreak':
      case 'hardbreak':
        return '\n';
      case 'code_inline':
        return escapeHtml([markup, content, markup].join(markup.length > 1 ? ' ' : ''));
      case 'image':
        return escapeHtml(`![image](${addressOf?.(token) ?? ''})`);
      case 'link_open':
        address = markup === 'autolink' ? undefined : addressOf?.(token);
        return address ? '[' : '';
      case 'link_close':
        return address ? escapeHtml(`](${address})`) : '';
      default:
        return escapeHtml(type === 'text' ? content : markup);
    }
  };
  return tokens.map(htmlOf).join('');
}

/** HTML whose text is Markdown, and whose only tags are the author's. */
function blocksHtml(tokens: Token[], addressOf?: AddressOf): string {
  const parts: string[] = [];
  /** What begins the next line, for each quotation, item or footnote that it is in. */
  let margins: string[] = [];
  let cells: string[] | undefined;
  let footnoteDepth = 0;
  function write(html: string, isTight = false): void {
    for (const line of html.replace(/\n$/, '').split('\n')) {
      parts.push(`${escapeHtml(margins.join(''))}${line}\n`);
      margins = margins.map((margin) => (margin === '> ' ? margin : ' '.repeat(Math.min(margin.length, 4))));
    }
    if (!isTight) parts.push('\n');
  }
  for (const [place, token] of tokens.entries()) {
    const { type, markup, info, content } = token;
    if (type === 'footnote_reference_open') footnoteDepth++;
    const isLeftOut = footnoteDepth > 0 && !addressOf;
    if (type === 'footnote_reference_close') footnoteDepth--;
    if (isLeftOut) continue;
    switch (type) {
      case 'blockquote_open':
      case 'list_item_open':
        margins.push(`${info}${markup} `);
        break;
      case 'footnote_reference_open':
        margins.push(`[^${(token.meta as { label: string }).label}]: `);
        break;
      case 'blockquote_close':
      case 'list_item_close':
      case 'footnote_reference_close':
        margins.pop();
        break;
      case 'bullet_list_close':
      case 'ordered_list_close':
      case 'table_close':
        if (token.level === 0) parts.push('\n');
        break;
      case 'tr_open':
        cells = [];
        break;
      case 'tr_close':
        write(`| ${cells?.join(' | ')} |`, true);
        cells = undefined;
        break;
      case 'inline': {
        const [around, html] = [tokens[place - 1], inlineHtml(token.children ?? [], addressOf)];
        if (cells) cells.push(html);
        else if (around?.type === 'heading_open') write(`${'#'.repeat(Number(around.tag.slice(1)))} ${html}`);
        else write(html, around?.hidden);
        break;
      }
      case 'html_block':
        write(addressOf ? asTextButComments(content) : content);
        break;
      case 'hr':
        write('---');
        break;
      case 'code_block':
        write(escapeHtml(content.replace(/^(?=.)/gm, '    ')));
        break;
      case 'fence': {
        const [language = ''] = /^[a-z+#]{1,12}(?!\S)/i.exec(info.trim()) ?? [];
        write(escapeHtml(`${markup}${language}\n${content.replace(/\n?$/, '\n')}${markup}`));
      }
    }
  }
  return parts.join('');
}

async function textOf(html: string, hiding: string): Promise<string> {
  const parts: string[] = [];
  let isHidden = false;
  // An element's handlers get each piece of text before the document's does.
  const rewriter = new HTMLRewriter()
    .on('br,div,li,p,td,th', { element: () => void parts.push('\n') })
    .on(hiding, {
      element: () => void parts.push(HIDDEN),
      text() {
        isHidden = true;
      },
    })
    .onDocument({
      text({ text }) {
        if (!isHidden) parts.push(text);
        isHidden = false;
      },
    });
  // The rewriter gives up on HTML that is ambiguous or nested too deeply.
  await rewriter
    .transform(new Response(html))
    .arrayBuffer()
    .catch(() => parts.push(LEFT_OUT));
  // Only entities are to be decoded.
  return unescapeAll(parts.join('').replaceAll('\\', '\\\\'));
}

/** A writer knows what they have typed, so their links' addresses, footnotes and tags stay. */
export async function asShown(markdown: string, origin: 'writer' | ForgeKind): Promise<string> {
  const source = markdown.replace(/\r\n?/g, '\n');
  // A cut within a paragraph could open a comment to view.
  const isCut = source.length > READ_CHARS;
  const read = isCut ? source.slice(0, source.lastIndexOf('\n\n', READ_CHARS) + 1) : source;
  const given = new Set<string>();
  function addressOf(token: Token): string | undefined {
    const address = String(token.attrGet('href') ?? token.attrGet('src'));
    if (given.has(address)) return undefined;
    given.add(address);
    return address;
  }
  const html = blocksHtml(parser.parse(read, {}), origin === 'writer' ? addressOf : undefined);
  const text = await (origin === 'github'
    ? textOf(html.replace(RAW_TAG_START, '&lt;'), HIDING)
    : textOf(html, HIDING_ON_GITEA));
  return text.replace(/^\n+/, '').trimEnd() + (isCut ? LEFT_OUT : '');
}

/** Whether `asShown` has left out more than a person would expect, such as all that follows a stray tag. */
export const isPartial = (shown: string): boolean => shown.includes(HIDDEN) || shown.includes(LEFT_OUT.trim());

// YAML or JSON that knows the line of every value. One parser reads both, since JSON is YAML.
import { Composer, type Document, isNode, Lexer, LineCounter, Parser, visit } from 'yaml';
import { LIMITS } from '../../protocol/limits.ts';
import { cutEnd } from '../../protocol/text.ts';
import { UsageError } from '../exit.ts';

/** What pasting and editors leave in a line, which the parser describes only by its effect. */
const SLIPS: [RegExp, string][] = [
  [/^\s*```/, 'This is a Markdown fence. Keep only what is between the fences.'],
  [/^\s*\/[/*]/, 'A comment starts with #, not with a slash.'],
  [/\u00a0/, 'It has a no-break space. Type an ordinary one.'],
  [/^ *\t\s*[\w-]/, 'Tabs cannot indent YAML. Use spaces.'],
];

const syntaxFault = (line: string, parserMessage: string): string =>
  SLIPS.find(([slip]) => slip.test(line))?.[1] ?? `${parserMessage}, at: ${cutEnd(line.trim(), 60)}`;

export class YamlSource {
  readonly #lines = new LineCounter();

  constructor(
    private readonly text: string,
    private readonly name: string,
  ) {}

  lineOf(node: unknown): number {
    return this.#lineAt(isNode(node) ? node.range?.[0] : 0);
  }

  fault(line: number, message: string): UsageError {
    return new UsageError(`${this.name}, line ${line}: ${message}`);
  }

  *documents(): Generator<Document.Parsed> {
    // The parser's own check of keys takes quadratic time.
    for (const document of new Composer({ merge: true, uniqueKeys: false }).compose(this.#tokens())) {
      const [fault] = [...document.errors, ...document.warnings];
      if (fault) {
        const line = this.#lineAt(fault.pos[0]);
        throw this.fault(line, syntaxFault(this.text.split('\n')[line - 1] ?? '', fault.message));
      }
      this.#refuseLostText(document);
      yield document;
    }
  }

  plain(node: unknown, document: Document): unknown {
    try {
      // Passing through JSON refuses an alias that contains itself.
      return isNode(node) ? JSON.parse(JSON.stringify(node.toJS(document))) : null;
    } catch (error) {
      throw this.fault(this.lineOf(node), (error as Error).message.replace(/\n.*/s, ''));
    }
  }

  #lineAt(offset = 0): number {
    return this.#lines.linePos(offset).line;
  }

  /** Nesting is refused here, since the stage after this one recurses and can bring Node down. */
  *#tokens() {
    const parser = new Parser(this.#lines.addNewLine);
    this.#lines.addNewLine(0);
    for (const lexeme of new Lexer().lex(this.text)) {
      yield* parser.next(lexeme);
      if (parser.stack.length > LIMITS.jsonDepth) {
        throw this.fault(this.#lineAt(parser.offset), `It is nested more than ${LIMITS.jsonDepth} levels deep.`);
      }
    }
    yield* parser.end();
  }

  /** A repeated key would lose the first value, and `Fix bug #12` would lose its number. */
  #refuseLostText(document: Document): void {
    visit(document, {
      Map: (_, { items }) => {
        const seen = new Set<string>();
        for (const { key } of items) {
          const name = String(key);
          if (seen.has(name))
            throw this.fault(this.lineOf(key), `"${cutEnd(name, 60)}" is here twice. Keys must be unique.`);
          seen.add(name);
        }
      },
      Scalar: (_, node) => {
        if (node.type !== 'PLAIN' || typeof node.value !== 'string') return;
        const [, end = 0] = node.range ?? [];
        if (!/^ #\w/.test(this.text.slice(end, end + 3))) return;
        throw this.fault(
          this.#lineAt(end),
          'YAML drops all from # on. Put the text in quotes, or for a comment, a space after #.',
        );
      },
    });
  }
}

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

  /** For a fault in the syntax, where a known slip on the line says more than `message`. */
  syntaxFault(line: number, message: string): UsageError {
    const text = this.text.split('\n')[line - 1] ?? '';
    const slip = SLIPS.find(([pattern]) => pattern.test(text))?.[1];
    return this.fault(line, slip ?? `${message}, at: ${cutEnd(text.trim(), 60)}`);
  }

  *documents(): Generator<Document.Parsed> {
    // The parser's own check of keys takes quadratic time.
    for (const document of new Composer({ merge: true, uniqueKeys: false }).compose(this.#tokens())) {
      const [fault] = [...document.errors, ...document.warnings];
      if (fault) throw this.syntaxFault(this.#lineAt(fault.pos[0]), fault.message);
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

  /** A repeated key would lose the first value, `Fix bug #12` its number, and a list an item that is indented too far. */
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
      Scalar: (place, node) => {
        if (node.type !== 'PLAIN' || typeof node.value !== 'string') return;
        const [start = 0, end = 0] = node.range ?? [];
        const dash = typeof place === 'number' ? this.text.slice(start, end).search(/(?<=\n) *- /) : -1;
        if (dash >= 0) {
          throw this.fault(
            this.#lineAt(start + dash),
            'YAML joins this line to the one above. Line up their dashes, or put the whole text in quotes.',
          );
        }
        if (!/^ #\w/.test(this.text.slice(end, end + 3))) return;
        throw this.fault(
          this.#lineAt(end),
          'YAML drops all from # on. Put the text in quotes, or for a comment, a space after #.',
        );
      },
    });
  }
}

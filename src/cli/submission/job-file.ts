// Jobs saved as JSON or YAML. One parser reads both, since JSON is YAML, and it knows the line of every value.
import { Composer, type Document, isMap, isNode, isScalar, isSeq, Lexer, LineCounter, Parser } from 'yaml';
import { LIMITS } from '../../protocol/limits.ts';
import { cutEnd } from '../../protocol/text.ts';
import { UsageError } from '../exit.ts';

export interface JobFile {
  /** As they were written. The plane checks them. */
  jobs: unknown[];
  isList: boolean;
  /** The line of a field such as `payload.backend` in the job at `index`, or of the nearest thing that holds it. */
  lineOf(index: number, field: string): number;
}

/** What pasting and editors leave in a line, which the parser describes only by its effect. */
const SLIPS: [RegExp, string][] = [
  [/^\s*```/, 'This is a Markdown fence. Keep only what is between the fences.'],
  [/^\s*\/[/*]/, 'A comment starts with #, not with a slash.'],
  [/\u00a0/, 'It has a no-break space. Type an ordinary one.'],
  [/^ *\t\s*[\w-]/, 'Tabs cannot indent YAML. Use spaces.'],
];

const syntaxFault = (line: string, parserMessage: string): string =>
  SLIPS.find(([slip]) => slip.test(line))?.[1] ?? `${parserMessage}, at: ${cutEnd(line.trim(), 60)}`;

/** A document is a job, a list of jobs, or a list under `jobs`. */
function listIn({ contents }: Document.Parsed) {
  const list = isMap(contents) && contents.items.length === 1 ? contents.get('jobs', true) : contents;
  return isSeq(list) ? list : undefined;
}

function offsetOf(node: unknown, [step, ...rest]: string[]): number | undefined {
  const own = isNode(node) ? node.range?.[0] : undefined;
  if (step === undefined) return own;
  if (isSeq(node)) return offsetOf(node.items[Number(step)], rest) ?? own;
  const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
  if (!pair) return own;
  return (rest.length ? offsetOf(pair.value, rest) : undefined) ?? offsetOf(pair.key, []);
}

/** Nesting is refused here, since the stage after this one recurses and can bring Node down. */
function* tokensOf(text: string, name: string, lineCounter: LineCounter) {
  const parser = new Parser(lineCounter.addNewLine);
  lineCounter.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > LIMITS.jsonDepth) {
      const { line } = lineCounter.linePos(parser.offset);
      throw new UsageError(`${name}, line ${line}: It is nested more than ${LIMITS.jsonDepth} levels deep.`);
    }
  }
  yield* parser.end();
}

export function parseJobFile(text: string, name: string): JobFile {
  const lineCounter = new LineCounter();
  const lineAt = (offset = 0) => lineCounter.linePos(offset).line;
  const entries: { node: unknown; job: unknown }[] = [];
  let hasList = false;

  for (const document of new Composer({ merge: true }).compose(tokensOf(text, name, lineCounter))) {
    const [fault] = [...document.errors, ...document.warnings];
    if (fault) {
      const line = lineAt(fault.pos[0]);
      throw new UsageError(`${name}, line ${line}: ${syntaxFault(text.split('\n')[line - 1] ?? '', fault.message)}`);
    }
    const list = listIn(document);
    hasList ||= list !== undefined;
    for (const node of list?.items ?? [document.contents]) {
      try {
        // Passing through JSON refuses an alias that contains itself.
        const job = isNode(node) ? JSON.parse(JSON.stringify(node.toJS(document))) : null;
        if (job !== null) entries.push({ node, job });
      } catch (error) {
        throw new UsageError(`${name}, line ${lineAt(offsetOf(node, []))}: ${(error as Error).message.split('\n')[0]}`);
      }
    }
  }
  if (entries.length === 0) throw new UsageError(`${name} holds no job. A job has a type and a payload.`);

  return {
    jobs: entries.map(({ job }) => job),
    isList: hasList || entries.length > 1,
    lineOf: (index, field) => lineAt(offsetOf(entries[index]?.node, field.match(/[^.[\]]+/g) ?? [])),
  };
}

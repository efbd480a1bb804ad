// Holds a value against a user's JSON Schema. A schema is a small program, so its work is limited.
import {
  dereference,
  ignoredKeyword,
  type Schema,
  schemaArrayKeyword,
  schemaMapKeyword,
  validate,
} from '@cfworker/json-schema';
import { isPlainObject } from '../../protocol/fields.ts';
import { cutEnd } from '../../protocol/text.ts';

/** The time limit, counted in reads, since a Worker's clock stands still while it computes. It is under a second. */
const MAX_READS = 6_000_000;
/** A text costs one more read for each of this many characters. */
const CHARS_A_READ = 16;

const TOO_SLOW =
  'Checking the value took too long. Make the schema simpler, such as with fewer nested anyOf, or the value smaller.';

export interface Mismatch {
  reason: string;
  /** The fault is the schema's, so another answer would not help. */
  isFinal: boolean;
}

/** The schema and those within it. What `const`, `enum`, `default` and `examples` hold is data, and is left out. */
function* subschemas(schema: unknown): Generator<Schema> {
  if (!isPlainObject(schema)) return;
  yield schema;
  for (const [keyword, inner] of Object.entries(schema)) {
    if (ignoredKeyword[keyword]) continue;
    if (!schemaMapKeyword[keyword]) yield* subschemas(inner);
    const holdsMany = schemaMapKeyword[keyword] || (schemaArrayKeyword[keyword] && Array.isArray(inner));
    if (holdsMany) for (const each of Object.values(inner ?? {})) yield* subschemas(each);
    // The library passes over these names when it looks for schemas, but does apply them.
    if (keyword === 'dependencies') {
      for (const [name, each] of Object.entries(inner ?? {})) if (ignoredKeyword[name]) yield* subschemas(each);
    }
  }
}

/** The work of a regular expression cannot be counted. */
export const usesPatterns = (schema: unknown): boolean =>
  subschemas(schema).some((each) => 'pattern' in each || 'patternProperties' in each);

function prepared(given: unknown): Schema {
  const schema = structuredClone(given) as Schema;
  const isTag = ([, each]: [string, unknown]) => Number(isPlainObject(each) && ('const' in each || 'enum' in each));
  for (const each of subschemas(schema)) {
    // In JSON Schema 2020-12 `format` only annotates, and the library's check of a URL can take minutes.
    delete each.format;
    // With its tag first, the wrong branch of a union is left before its children are entered.
    each.properties &&= Object.fromEntries(Object.entries(each.properties).sort((a, b) => isTag(b) - isTag(a)));
  }
  return schema;
}

/** Gives a function that wraps objects, so that all reads of them and of their parts count against the limit. */
function readLimit(longestText: number): <Value>(value: Value) => Value {
  let reads = 0;
  function count(cost: number, chars: number): void {
    reads += cost + chars / CHARS_A_READ;
    if (reads > MAX_READS) throw new Error(TOO_SLOW);
  }
  const handler: ProxyHandler<Record<string, unknown>> = {
    get(target, key) {
      const found = target[key as string];
      // The library measures a text anew for each of these.
      if (found !== undefined && (key === 'minLength' || key === 'maxLength')) count(0, longestText);
      count(Array.isArray(target) ? 3 : 1, String(key).length + (typeof found === 'string' ? found.length : 0));
      return limited(found);
    },
    getOwnPropertyDescriptor(target, key) {
      count(10, String(key).length);
      return Reflect.getOwnPropertyDescriptor(target, key);
    },
  };
  const wrapped = new WeakMap<object, unknown>();
  function limited<Value>(value: Value): Value {
    if (typeof value !== 'object' || value === null) return value;
    if (!wrapped.has(value)) {
      const proxy = new Proxy(value as Record<string, unknown>, handler);
      wrapped.set(value, proxy).set(proxy, proxy);
    }
    return wrapped.get(value) as Value;
  }
  return limited;
}

function longestTextIn(value: unknown): number {
  if (typeof value !== 'object' || value === null) return typeof value === 'string' ? value.length : 0;
  return Object.entries(value).reduce((most, [key, inner]) => Math.max(most, key.length, longestTextIn(inner)), 0);
}

export function schemaMismatch(value: unknown, given: unknown): Mismatch | undefined {
  try {
    const limited = readLimit(longestTextIn(value));
    const schema = limited(prepared(given));
    const { errors } = validate(limited(value), schema, '2020-12', dereference(schema, limited(Object.create(null))));
    const found = errors.slice(-3).map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`);
    return errors.length > 0 ? { reason: cutEnd(found.join(' '), 2000), isFinal: false } : undefined;
  } catch (error) {
    return { reason: `The schema cannot be used. ${cutEnd((error as Error).message, 200)}`, isFinal: true };
  }
}

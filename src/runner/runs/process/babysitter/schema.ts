// Babysitter shows an `outputSchema` to the agent and does not check the answer, so many have slips that no answer
// could meet, such as the type "any". This keeps what is sound.
import { isPlainObject } from '../../../../protocol/fields.ts';
import type { Fields } from './sdk.ts';

const TYPES: unknown[] = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];
const BOUNDS = ['minimum', 'maximum', 'minItems', 'maxItems', 'minLength', 'maxLength'];

function typeOf({ type, nullable }: Fields): unknown {
  const types = [type, ...(nullable ? ['null'] : [])].flat();
  if (!types.every((each) => TYPES.includes(each))) return undefined;
  return types.length === 1 ? types[0] : [...new Set(types)];
}

const listOr = <Item>(list: unknown, each: (item: unknown) => Item) =>
  Array.isArray(list) ? list.map(each) : undefined;

export function soundSchema(given: unknown): Fields {
  if (!isPlainObject(given)) return {};
  const { properties, items, additionalProperties: others, description, pattern, format } = given;
  const hints = [description, format && `Format: ${format}`, pattern && `Pattern: ${pattern}`];
  const sound = {
    type: typeOf(given),
    description: hints.filter(Boolean).join(' ') || undefined,
    const: given.const,
    enum: listOr(given.enum, (each) => each),
    required: listOr(given.required, String),
    properties: isPlainObject(properties)
      ? Object.fromEntries(Object.entries(properties).map(([name, each]) => [name, soundSchema(each)]))
      : undefined,
    additionalProperties: isPlainObject(others) ? soundSchema(others) : undefined,
    items: isPlainObject(items) ? soundSchema(items) : undefined,
    anyOf: listOr(given.anyOf ?? given.oneOf, soundSchema),
    allOf: listOr(given.allOf, soundSchema),
    ...Object.fromEntries(BOUNDS.filter((name) => typeof given[name] === 'number').map((name) => [name, given[name]])),
  };
  return Object.fromEntries(Object.entries(sound).filter(([, value]) => value !== undefined));
}

// The stand-in agent: it answers from the task's schema, and is content with everything.

/** High, so that a process's quality gate opens. */
const SCORE = 95;

function numberFor({ minimum = -Infinity, maximum = Infinity }): number {
  return Math.max(minimum, Math.min(maximum, SCORE));
}

export function answerTo(schema) {
  if (schema === null || typeof schema !== 'object') return 'text';
  if ('const' in schema) return schema.const;
  if (Array.isArray(schema.enum)) return schema.enum[0];
  const [choice] = schema.anyOf ?? schema.oneOf ?? [];
  if (choice) return answerTo(choice);
  const [type] = [schema.type ?? (schema.items ? 'array' : 'object')].flat();
  if (type === 'boolean') return true;
  if (type === 'null') return null;
  if (type === 'number' || type === 'integer') return numberFor(schema);
  if (type === 'array') return Array.from({ length: schema.minItems ?? 1 }, () => answerTo(schema.items ?? {}));
  if (type !== 'object') return 'text'.padEnd(schema.minLength ?? 0, '.').slice(0, schema.maxLength);
  const names = new Set([...Object.keys(schema.properties ?? {}), ...[schema.required ?? []].flat()]);
  return Object.fromEntries([...names].map((name) => [name, answerTo(schema.properties?.[name])]));
}

/** What happened to one process. `tasks` has each task's id and answer, in order. */
export interface Trace {
  error?: string;
  tasks: { id: string; answer: unknown }[];
}

/** A process that asks for more is taken to loop for ever. */
export const MOST_TASKS = 150;

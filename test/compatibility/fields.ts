/** Every field of some JSON, as `jobs[].usage.costUsd`. One that is not null is there with its type as well. */
export function fieldsOf(value: unknown, path = ''): string[] {
  if (value === null || value === undefined) return [path];
  if (typeof value !== 'object') return [path, `${path}: ${typeof value}`];
  const inner = Array.isArray(value)
    ? value.flatMap((item) => fieldsOf(item, `${path}[]`))
    : Object.entries(value).flatMap(([name, item]) => fieldsOf(item, `${path}.${name}`));
  return [...new Set([path, ...inner])];
}

/** What a program that was written against `released` would miss in `today`. */
export const missing = (released: string[], today: string[]) => released.filter((name) => !today.includes(name));

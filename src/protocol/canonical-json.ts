import { isPlainObject } from './fields.ts';

/** JSON with its fields in order, so that equal values hash alike. */
export const canonicalJson = (value: unknown): string =>
  JSON.stringify(value, (_, inner) =>
    isPlainObject(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner,
  );

export const isSameJson = (one: unknown, other: unknown): boolean => canonicalJson(one) === canonicalJson(other);

// JSON Merge Patch (RFC 7396): objects are merged, null removes a field, and all else is replaced.
import { canonicalJson } from './canonical-json.ts';
import { isPlainObject } from './fields.ts';

type Fields = Record<string, unknown>;

export function patched(target: unknown, patch: unknown): unknown {
  if (!isPlainObject(patch)) return patch;
  const merged = new Map(Object.entries(isPlainObject(target) ? target : {}));
  for (const [name, value] of Object.entries(patch)) {
    if (value === null) merged.delete(name);
    else merged.set(name, patched(merged.get(name), value));
  }
  return Object.fromEntries(merged);
}

/** The least patch that makes `after` of `before`. */
export function patchBetween(before: Fields, after: Fields): Fields {
  const changes = Object.keys({ ...before, ...after }).flatMap((name) => {
    const [old = null, fresh = null] = [before[name], after[name]];
    if (canonicalJson(old) === canonicalJson(fresh)) return [];
    return [[name, isPlainObject(old) && isPlainObject(fresh) ? patchBetween(old, fresh) : fresh]];
  });
  return Object.fromEntries(changes);
}

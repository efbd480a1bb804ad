// How the fields of a job are laid over one another: a task's over the defaults, and the flags over both.
export type Fields = Record<string, unknown>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** `verify: LINE`, `worktree: true` and `sandbox: true` stand for objects. Undefined for what cannot be merged. */
function longForm(name: string, value: unknown): Fields | undefined {
  if (name === 'verify' && typeof value === 'string') return { command: value };
  if ((name === 'worktree' || name === 'sandbox') && value === true) return {};
  return isFields(value) ? value : undefined;
}

/** Objects are merged, and all else is replaced. Null leaves a field as it is, and undefined takes it away. */
export function overlay(under: Fields, over: Fields): Fields {
  const laid = Object.entries(over).flatMap(([name, value]) => {
    if (value === null) return [];
    const [old, fresh] = [longForm(name, under[name]), longForm(name, value)];
    return [[name, old && fresh && (isFields(under[name]) || isFields(value)) ? overlay(old, fresh) : value]];
  });
  return { ...under, ...Object.fromEntries(laid) };
}

/** A job from values at paths such as `payload.worktree.base`. */
export const fromPaths = (values: [path: string, value: unknown][]): Fields =>
  values
    .map(([path, value]) => path.split('.').reduceRight((inner, name) => ({ [name]: inner }), value) as Fields)
    .reduce(overlay, {});

export const valueAt = (fields: unknown, path: string): unknown =>
  path.split('.').reduce((holder, name) => (isFields(holder) ? holder[name] : undefined), fields);

/** `fields` less the one at a path such as `payload.worktree.base`, if it is there. */
export function withoutPath(fields: Fields, path: string): Fields {
  const [name = '', ...rest] = path.split('.');
  const { [name]: value, ...others } = fields;
  if (rest.length === 0) return others;
  return isFields(value) ? { ...others, [name]: withoutPath(value, rest.join('.')) } : fields;
}

// What a process gets for its import of Babysitter's SDK, whether or not that package is installed.
import type { Plugin } from 'esbuild';
import { isPlainObject } from '../../../../protocol/fields.ts';

export type Fields = Record<string, unknown>;

export interface DefinedTask {
  id: string;
  build(args: unknown, taskContext: object): unknown;
}

export const isDefinedTask = (value: unknown): value is DefinedTask =>
  isPlainObject(value) && typeof value.id === 'string' && typeof value.build === 'function';

/** `source` is a function that gives the definition, or the definition itself. `options` fill what that leaves open. */
function definedTask(id: unknown, source: unknown, options: Fields): DefinedTask {
  if (typeof id !== 'string' || !id.trim() || !source) {
    throw new TypeError('defineTask takes an id, and a function that gives the definition.');
  }
  const build: DefinedTask['build'] = async (args, taskContext) => {
    const definition: unknown = typeof source === 'function' ? await source(args, taskContext) : source;
    return isPlainObject(definition) ? { ...options, ...definition } : definition;
  };
  return Object.freeze({ id: id.trim(), build });
}

function defineTask(idOrAll: unknown, source?: unknown, options: Fields = {}): DefinedTask {
  if (!isPlainObject(idOrAll)) return definedTask(idOrAll, source, options);
  const { id, name, run, outputs, ...definition } = idOrAll;
  return definedTask(id ?? name, run ?? definition, { outputSchema: outputs });
}

const PACKAGE = '@a5c-ai/babysitter-sdk';
const HANDLE = 'bifrost.babysitter';

export const sdk = { isImported: false };

/** The bundle is a module of its own, so it reaches this one through a global. */
Reflect.set(globalThis, Symbol.for(HANDLE), () => {
  sdk.isImported = true;
  return { defineTask };
});

export const ownSdk: Plugin = {
  name: 'babysitter',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: new RegExp(`^${PACKAGE}(/|$)`) }, () => ({
      namespace: 'bifrost',
      path: `${PACKAGE}, of which Bifrost has only defineTask`,
    }));
    onLoad({ filter: /./, namespace: 'bifrost' }, () => ({
      contents: `export const { defineTask } = globalThis[Symbol.for('${HANDLE}')]();`,
    }));
  },
};

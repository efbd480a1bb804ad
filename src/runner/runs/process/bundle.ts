// Makes one module of an entry and the local files that it imports, so that what runs is exactly what was hashed.

import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type BuildFailure, build, type Loader, type Plugin, stop, transform } from 'esbuild';
import { decodeText } from '../../../protocol/decode.ts';
import { ownSdk } from './babysitter/sdk.ts';
import type { Source } from './messages.ts';

const OWN_PLACE = /import\.meta|__dirname|__filename/;

/** A bundled file must still find itself where it lies. */
async function withOwnPlace(text: string, path: string): Promise<string> {
  const loader = /\.[cm]?([jt]sx?)$/.exec(path)?.[1] as Loader | undefined;
  if (!loader || !OWN_PLACE.test(text)) return text;
  const [url, file, folder] = [pathToFileURL(path).href, path, dirname(path)].map((value) => JSON.stringify(value));
  const define = {
    'import.meta.url': url,
    'import.meta.filename': file,
    'import.meta.dirname': folder,
    __filename: file,
    __dirname: folder,
  } as Record<string, string>;
  // The build meets the same syntax error, and reports it.
  return transform(text, { loader, define, sourcefile: path, sourcemap: 'inline' }).then(
    ({ code }) => code,
    () => text,
  );
}

const readingInto = (sources: Map<string, Buffer>): Plugin => ({
  name: 'sources',
  setup({ onLoad }) {
    onLoad({ filter: /./, namespace: 'file' }, async ({ path }) => {
      const bytes = await readFile(path);
      sources.set(path, bytes);
      return { contents: await withOwnPlace(decodeText(bytes, path), path), loader: 'default' };
    });
  },
});

/** Packages are loaded by Node, from where the entry has them. */
const packagesInPlace: Plugin = {
  name: 'packages',
  setup({ onResolve, resolve }) {
    onResolve({ filter: /^[^./]/ }, async ({ path, kind, resolveDir, pluginData }) => {
      if (pluginData || kind === 'entry-point') return undefined;
      const found = await resolve(path, { kind, resolveDir, pluginData: true });
      if (!/[\\/]node_modules[\\/]/.test(found.path)) return undefined;
      return { external: true, path: kind === 'require-call' ? found.path : pathToFileURL(found.path).href };
    });
  },
};

/** The source does not build. The message has the file and line. */
export class BuildError extends Error {}

/** Writes the bundle, and gives the hash of its sources. */
export async function bundle({ entry, bundleFile }: Source): Promise<string> {
  const sources = new Map<string, Buffer>();
  try {
    await build({
      entryPoints: [entry],
      outfile: bundleFile,
      bundle: true,
      platform: 'node',
      format: 'esm',
      target: `node${process.versions.node}`,
      // With none given, esbuild would prefer builds that Node cannot load.
      conditions: [],
      sourcemap: 'inline',
      absPaths: ['log'],
      logLevel: 'silent',
      // The entry may declare a `process` of its own, which hides Node's.
      banner: {
        js: `const require = globalThis.process.getBuiltinModule('module').createRequire(${JSON.stringify(entry)});`,
      },
      plugins: [ownSdk, packagesInPlace, readingInto(sources)],
    });
  } catch (error) {
    const faults = (error as BuildFailure).errors?.map(({ location, text }) =>
      location ? `${location.file}:${location.line}:${location.column + 1}: ${text}` : text,
    );
    throw faults ? new BuildError(`The process does not build. ${faults.join('\n')}`) : error;
  } finally {
    await stop();
  }
  const hash = createHash('sha256');
  for (const path of [...sources.keys()].sort()) hash.update(`${path}\0`).update(sources.get(path) ?? '');
  return hash.digest('hex');
}

import { join } from 'node:path';
import { build } from 'esbuild';
import { hostPlane } from './hosted-plane.ts';

/** A plane whose D1 meter runs from the first reading on. */
export async function startMeteredPlane(folder: string) {
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, 'metered-worker.ts')],
    bundle: true,
    write: false,
    format: 'esm',
    external: ['cloudflare:workers'],
  });
  const plane = await hostPlane(folder, outputFiles[0].text);
  return { ...plane, meter: async (): Promise<Record<string, number>> => (await fetch(`${plane.url}/meter`)).json() };
}

import { join } from 'node:path';
import { build } from 'esbuild';
import { TODAY } from '../../test/compatibility/builds.ts';
import { type Hosting, hostPlane } from './hosted-plane.ts';

/** A build's Worker inside one of this folder's, which imports it as `built-worker`. */
export async function startWrappedPlane(wrapper: string, folder: string, hosting: Hosting = {}) {
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, wrapper)],
    alias: { 'built-worker': join((hosting.build ?? TODAY).folder, 'dist/worker/index.js') },
    bundle: true,
    write: false,
    format: 'esm',
    external: ['cloudflare:workers'],
  });
  return hostPlane(folder, outputFiles[0].text, hosting);
}

/** A plane whose D1 meter runs from the first reading on. */
export async function startMeteredPlane(folder: string, hosting?: Hosting) {
  const plane = await startWrappedPlane('metered-worker.ts', folder, hosting);
  const meter = async (): Promise<Record<string, number>> => (await fetch(`${plane.url}/meter`)).json();
  async function sample(work: () => Promise<unknown>) {
    const before = await meter();
    await work();
    const after = await meter();
    return { ...after, storedBytes: after.storedBytes - before.storedBytes };
  }
  return { ...plane, meter, sample };
}

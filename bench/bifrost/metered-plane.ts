import { join } from 'node:path';
import { build } from 'esbuild';
import { Miniflare } from 'miniflare';
import { createClient } from '../../src/client/client.ts';
import { applyMigrations } from '../../src/local/migrations.ts';
import { inPackage } from '../../src/local/package-root.ts';
import { WORKER } from '../../src/local/workerd.ts';

/** A plane whose database the benchmark can reach. Its D1 meter runs from the first reading on. */
export async function startMeteredPlane(folder: string) {
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, 'metered-worker.ts')],
    bundle: true,
    write: false,
    format: 'esm',
    external: ['cloudflare:workers'],
  });
  const token = 'bench-token';
  const { name, compatibilityDate, d1Databases, durableObjects } = WORKER;
  const miniflare = new Miniflare({
    ...{ name, compatibilityDate, d1Databases, durableObjects },
    cf: false,
    modules: [{ type: 'ESModule', path: 'worker.js', contents: outputFiles[0].text }],
    bindings: { BIFROST_TOKEN: token },
    defaultPersistRoot: folder,
    unsafeDirectSockets: [{ host: '127.0.0.1' }],
    handleStructuredLogs({ level, message }) {
      if (level === 'error') console.error(message);
    },
  });
  const d1 = await miniflare.getD1Database('DB');
  await applyMigrations(d1, inPackage('migrations'));
  const url = (await miniflare.unsafeGetDirectURL()).origin;
  return {
    url,
    token,
    d1,
    client: createClient({ url, token }),
    meter: async (): Promise<Record<string, number>> => (await fetch(`${url}/meter`)).json(),
    close: () => miniflare.dispose(),
  };
}

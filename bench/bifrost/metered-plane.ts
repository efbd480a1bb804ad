import { join } from 'node:path';
import { build } from 'esbuild';
import { Miniflare } from 'miniflare';
import { createClient } from '../../src/client/client.ts';
import { sqlWorker } from '../../src/local/database.ts';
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
  const sql = sqlWorker();
  const plane = {
    ...WORKER,
    modules: [{ type: 'ESModule', path: 'worker.js', contents: outputFiles[0].text }],
    bindings: { BIFROST_TOKEN: token },
    unsafeDirectSockets: [{ host: '127.0.0.1' }],
  };
  const miniflare = new Miniflare({
    workers: [plane, sql.options],
    cf: false,
    defaultPersistRoot: folder,
    handleStructuredLogs({ level, message }) {
      if (level === 'error') console.error(message);
    },
  });
  const run = sql.on(miniflare);
  await applyMigrations(run, inPackage('migrations'));
  const url = (await miniflare.unsafeGetDirectURL(WORKER.name)).origin;
  return {
    url,
    token,
    run,
    client: createClient({ url, token }),
    meter: async (): Promise<Record<string, number>> => (await fetch(`${url}/meter`)).json(),
    close: () => miniflare.dispose(),
  };
}

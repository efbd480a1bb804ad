import { Miniflare } from 'miniflare';
import { createClient } from '../../src/client/client.ts';
import { sqlWorker } from '../../src/local/database.ts';
import { applyMigrations } from '../../src/local/migrations.ts';
import { inPackage } from '../../src/local/package-root.ts';
import { WORKER } from '../../src/local/workerd.ts';

/** A bundle of the Worker as a plane whose database the benchmark can reach. */
export async function hostPlane(folder: string, bundle: string, inspectorPort?: number) {
  const token = 'bench-token';
  const sql = sqlWorker();
  const plane = {
    ...WORKER,
    modules: [{ type: 'ESModule', path: 'worker.js', contents: bundle }],
    bindings: { BIFROST_TOKEN: token },
    unsafeDirectSockets: [{ host: '127.0.0.1' }],
  };
  const miniflare = new Miniflare({
    workers: [plane, sql.options],
    cf: false,
    inspectorPort,
    defaultPersistRoot: folder,
    handleStructuredLogs({ level, message }) {
      if (level === 'error') console.error(message);
    },
  });
  const run = sql.on(miniflare);
  await applyMigrations(run, inPackage('migrations'));
  const url = (await miniflare.unsafeGetDirectURL(WORKER.name)).origin;
  return { url, token, run, miniflare, client: createClient({ url, token }), close: () => miniflare.dispose() };
}

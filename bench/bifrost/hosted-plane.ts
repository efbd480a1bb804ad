import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Miniflare } from 'miniflare';
import { createClient } from '../../src/client/client.ts';
import { sqlWorker } from '../../src/local/database.ts';
import { applyMigrations } from '../../src/local/migrations.ts';
import { DASHBOARD_FILES, WORKER } from '../../src/local/workerd.ts';
import { type Build, TODAY } from '../../test/compatibility/builds.ts';

export interface Hosting {
  /** Whose migrations and dashboard it gets. */
  build?: Build;
  variables?: Record<string, string>;
  inspectorPort?: number;
}

const read = (path: string) => readFileSync(path, 'utf8');

const workerdPids = () =>
  read(`/proc/self/task/${process.pid}/children`)
    .trim()
    .split(' ')
    .filter((pid) => pid && read(`/proc/${pid}/comm`) === 'workerd\n');

/** A bundle of the Worker as a plane whose database the benchmark can reach. */
export async function hostPlane(
  folder: string,
  bundle: string,
  { build = TODAY, variables, inspectorPort }: Hosting = {},
) {
  const others = workerdPids();
  const token = 'bench-token';
  const sql = sqlWorker();
  const plane = {
    ...WORKER,
    modules: [{ type: 'ESModule', path: 'worker.js', contents: bundle }],
    bindings: { ...variables, BIFROST_TOKEN: token },
    serviceBindings: { ASSETS: DASHBOARD_FILES.name },
    unsafeDirectSockets: [{ host: '127.0.0.1' }],
  };
  const directory = join(build.folder, 'dist/dashboard');
  const dashboardFiles = { ...DASHBOARD_FILES, assets: { ...DASHBOARD_FILES.assets, directory } };
  const miniflare = new Miniflare({
    workers: [plane, dashboardFiles, sql.options],
    cf: false,
    inspectorPort,
    defaultPersistRoot: folder,
    handleStructuredLogs({ level, message }) {
      if (level === 'error') console.error(message);
    },
  });
  const run = sql.on(miniflare);
  await applyMigrations(run, join(build.folder, 'migrations'));
  const url = (await miniflare.unsafeGetDirectURL(WORKER.name)).origin;
  const pid = Number(workerdPids().find((each) => !others.includes(each)));
  return { url, token, run, pid, miniflare, client: createClient({ url, token }), close: () => miniflare.dispose() };
}

// Runs the built Worker on workerd, through Miniflare.
import { Miniflare, type WorkerdStructuredLog, type WorkerOptions } from 'miniflare';
import { counted } from '../protocol/text.ts';
import { DATABASES, withDatabase } from './database.ts';
import { applyMigrations } from './migrations.ts';
import { inPackage } from './package-root.ts';

export interface WorkerdConfig {
  /** Where D1 and the Durable Object keep their files. */
  dataFolder: string;
  host: string;
  port: number;
  variables: Record<string, string>;
}

export type Level = 'info' | 'warn' | 'error';

/** What wrangler.toml says, in Miniflare's words. The names decide where the stored data is looked for. */
export const WORKER = {
  name: 'bifrost',
  compatibilityDate: '2026-04-26',
  compatibilityFlags: ['global_fetch_strictly_public'],
  d1Databases: DATABASES,
  durableObjects: { COORDINATOR: { className: 'Coordinator', useSQLite: true } },
} satisfies Partial<WorkerOptions>;

/** The dashboard's files are a service of their own here, which spares each API request Miniflare's asset router. */
export const DASHBOARD_FILES: WorkerOptions = {
  name: 'dashboard',
  compatibilityDate: WORKER.compatibilityDate,
  modules: true,
  script: 'export default {}',
  assets: { directory: inPackage('dist/dashboard'), workerName: 'dashboard', routerConfig: { has_user_worker: false } },
};

export async function startWorkerd(config: WorkerdConfig, log: (level: Level, message: string) => void) {
  // The database is opened alone first, so that no request or alarm meets it before it is migrated.
  const migrated = await withDatabase(config.dataFolder, (run) => applyMigrations(run, inPackage('migrations')));
  if (migrated.length) log('info', `Applied ${counted(migrated.length, 'migration')}`);

  const plane: WorkerOptions = {
    ...WORKER,
    modulesRoot: inPackage('dist/worker'),
    modules: [{ type: 'ESModule', path: inPackage('dist/worker/index.js') }],
    bindings: config.variables,
    serviceBindings: { ASSETS: 'dashboard' },
    // Miniflare's own socket also serves its tools under /cdn-cgi/ and obeys MF-* headers, so that one stays on a
    // random loopback port. The public socket leads to our Worker alone.
    unsafeDirectSockets: [{ host: config.host, port: config.port }],
  };
  const miniflare = new Miniflare({
    host: '127.0.0.1',
    port: 0,
    cf: false,
    logRequests: false,
    unsafeTriggerHandlers: true,
    defaultPersistRoot: config.dataFolder,
    handleStructuredLogs: ({ level, message }: WorkerdStructuredLog) =>
      log(level === 'warn' || level === 'error' ? level : 'info', message),
    workers: [plane, DASHBOARD_FILES],
  });

  async function visit(path: string): Promise<void> {
    const response = await miniflare.dispatchFetch(`http://localhost${path}`);
    const answer = await response.text();
    if (!response.ok) throw new Error(`The Worker answered ${path} with ${response.status}: ${answer}`);
  }

  await visit('/health');
  return {
    port: Number((await miniflare.unsafeGetDirectURL(WORKER.name)).port),
    /** Miniflare fires no cron trigger by itself. */
    fireCron: () => visit('/cdn-cgi/handler/scheduled'),
    stop: () => miniflare.dispose(),
  };
}

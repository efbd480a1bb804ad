import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { unstable_readConfig } from 'wrangler';
import { startWorkerd, WORKER } from '../../src/local/workerd.ts';

test('the local plane has the settings and bindings of wrangler.toml', () => {
  const config = unstable_readConfig({ config: 'wrangler.toml' });
  const sqliteClasses = config.migrations.flatMap((migration) => migration.new_sqlite_classes ?? []);
  expect(WORKER).toEqual({
    name: config.name,
    compatibilityDate: config.compatibility_date,
    compatibilityFlags: config.compatibility_flags,
    d1Databases: Object.fromEntries(config.d1_databases.map((database) => [database.binding, database.database_name])),
    durableObjects: Object.fromEntries(
      config.durable_objects.bindings.map(({ name, class_name: className }) => [
        name,
        { className, useSQLite: sqliteClasses.includes(className) },
      ]),
    ),
  });
});

test("starting and the cron trigger make none of Miniflare's blocking calls, which fail on a busy machine", async () => {
  const dataFolder = mkdtempSync(join(tmpdir(), 'bifrost-workerd-'));
  const blockingWait = vi.spyOn(Atomics, 'wait');
  const config = { dataFolder, host: '127.0.0.1', port: 0, variables: { BIFROST_TOKEN: 'made-up' } };
  const { port, fireCron, stop } = await startWorkerd(config, () => {});
  onTestFinished(async () => {
    await stop();
    rmSync(dataFolder, { recursive: true });
  });
  await fireCron();
  expect(blockingWait).not.toHaveBeenCalled();

  // The public port has the Worker alone, without Miniflare's routes.
  expect((await fetch(`http://127.0.0.1:${port}/health`)).status).toBe(200);
  expect(await (await fetch(`http://127.0.0.1:${port}/cdn-cgi/handler/scheduled`)).text()).not.toBe('ok');
});

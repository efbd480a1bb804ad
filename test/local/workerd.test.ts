import { expect, test } from 'vitest';
import { unstable_readConfig } from 'wrangler';
import { WORKER } from '../../src/local/workerd.ts';

test('the local plane has the settings and bindings of wrangler.toml', () => {
  const config = unstable_readConfig({ config: 'wrangler.toml' });
  const sqliteClasses = config.migrations.flatMap((migration) => migration.new_sqlite_classes ?? []);
  expect({ compatibilityFlags: [], ...WORKER }).toEqual({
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

// The package's wrangler.toml builds from src/, which an installed package lacks. This one uploads what is built.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { inPackage } from '../../local/package-root.ts';

export interface Target {
  name: string;
  /** By default the Worker's name. */
  database?: string;
  variables: Record<string, string>;
  accountId?: string;
  databaseId?: string;
}

interface SourceConfig {
  build?: object;
  assets?: { directory: string };
  d1_databases: object[];
}

export function writeConfig(
  folder: string,
  { name, database = name, variables, accountId, databaseId }: Target,
): string {
  const toml = readFileSync(inPackage('wrangler.toml'), 'utf8');
  const { build: _, assets, d1_databases: databases, ...source } = parse(toml) as unknown as SourceConfig;
  const config = {
    ...source,
    name,
    account_id: accountId,
    main: inPackage('dist/worker/index.js'),
    no_bundle: true,
    find_additional_modules: false,
    workers_dev: true,
    preview_urls: false,
    // Without this, an upgrade would delete the variables that it does not name.
    keep_vars: true,
    vars: variables,
    assets: assets && { ...assets, directory: inPackage(assets.directory) },
    d1_databases: databases.map((binding) => ({
      ...binding,
      database_name: database,
      database_id: databaseId,
      migrations_dir: inPackage('migrations'),
    })),
  };
  const path = join(folder, 'wrangler.json');
  writeFileSync(path, `${JSON.stringify(config, null, 2)}\n`);
  return path;
}

// From an empty account, or an earlier release, to a running plane. Each step looks before it acts.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quoted } from '../../protocol/fields.ts';
import { clientOf } from '../connection.ts';
import { UsageError } from '../exit.ts';
import { type Account, chooseAccount } from './account.ts';
import { adminTokenIn } from './admin-token.ts';
import { deployCommand } from './command-line.ts';
import { type Target, writeConfig } from './config.ts';
import { awaitPlane, firstAccepted } from './readiness.ts';
import { orUndefinedOn, type Wrangler, wranglerIn } from './wrangler.ts';

export interface Plan extends Pick<Target, 'name' | 'database' | 'variables'> {
  home: string;
  account?: string;
  /** A domain of the user's own that leads to the Worker. */
  url?: string;
  newToken: boolean;
  /** Whether wrangler may have the terminal. */
  mayAsk: boolean;
  progress(step: string): void;
}

export interface Deployment {
  account: Account;
  url: string;
  workersDevUrl: string;
  isNew: boolean;
  /** Unset where the plane's admin token is not on this machine. */
  admin?: { token: string; file: string };
}

interface Named {
  name: string;
}

function wranglerAt(...path: string[]): Wrangler {
  mkdirSync(join(...path), { recursive: true, mode: 0o700 });
  return wranglerIn(join(...path));
}

const databaseId = async (wrangler: Wrangler, name: string): Promise<string | undefined> =>
  (await wrangler.json<(Named & { uuid: string })[]>(['d1', 'list', '--json'])).find((each) => each.name === name)
    ?.uuid;

/** Gives the Worker's workers.dev URL. */
async function upload(wrangler: Wrangler, args: string[], mayAsk: boolean): Promise<string> {
  const report = join(wrangler.folder, 'report.jsonl');
  writeFileSync(report, '');
  await (mayAsk ? wrangler.onTerminal : wrangler.unattended)(['deploy', ...args], {
    WRANGLER_OUTPUT_FILE_PATH: report,
  });
  const entries = readFileSync(report, 'utf8').trim().split('\n');
  const targets: string[] = entries.flatMap((line) => JSON.parse(line || '{}').targets ?? []);
  const url = targets.find((target) => target.endsWith('.workers.dev'));
  // Wrangler also exits with 0 when one of its questions is answered with no.
  if (!url) throw new Error('Wrangler uploaded no Worker, so the plane is as it was. Deploy again to go on.');
  return url;
}

export async function deploy(plan: Plan): Promise<Deployment> {
  const { home, name, database = name, variables, mayAsk, progress } = plan;
  progress('Asking Cloudflare for your account');
  const account = await chooseAccount(wranglerAt(home, 'deploy', name), plan.account, mayAsk);
  const wrangler = wranglerAt(home, 'deploy', name, account.id);
  const target = { name, database, variables, accountId: account.id };
  writeConfig(wrangler.folder, target);

  const secrets = await orUndefinedOn(
    /Worker ".*" not found/,
    wrangler.json<Named[]>(['secret', 'list', '--format', 'json']),
  );
  const hasToken = secrets?.some((secret) => secret.name === 'BIFROST_TOKEN');
  const existing = await databaseId(wrangler, database);
  if (secrets && !hasToken && !existing) {
    throw new UsageError(
      `The account ${account.name} has a Worker named ${quoted(name)} that is no Bifrost plane. Choose another name with: bifrost deploy --name NAME`,
    );
  }
  // A new database would take the place of the one that has the plane's jobs.
  if (hasToken && !existing && !plan.database) {
    throw new UsageError(
      `The plane ${name} exists, but no database of that name does. Name the one that it uses, or a new one to start empty: ${deployCommand(name)} --database NAME`,
    );
  }
  if (!existing) {
    progress(`Creating the database ${database} in the account ${account.name}`);
    await wrangler.unattended(['d1', 'create', database]);
  }
  writeConfig(wrangler.folder, { ...target, databaseId: existing ?? (await databaseId(wrangler, database)) });

  // Migrations only add, so the Worker that is running can go on while the new one needs them from its first request.
  progress('Applying migrations');
  await wrangler.unattended(['d1', 'migrations', 'apply', database, '--remote']);

  progress('Uploading the Worker');
  const adminToken = adminTokenIn(wrangler.folder);
  const newToken = plan.newToken || !hasToken ? adminToken.prepare() : undefined;
  const workersDevUrl = await upload(wrangler, newToken ? ['--secrets-file', adminToken.secretsFile] : [], mayAsk);

  const url = plan.url ?? workersDevUrl;
  progress(`Waiting for ${url}`);
  await awaitPlane(url, newToken);
  const token = newToken ?? (await firstAccepted(url, adminToken.candidates()));
  if (token) {
    adminToken.confirm(token);
    // A Durable Object stays where it is first asked for. From here that is near the database, unlike from a cron.
    await clientOf({ url, token }).settings.update({});
  }
  return { account, url, workersDevUrl, isNew: !secrets, admin: token ? { token, file: adminToken.file } : undefined };
}

/** Has wrangler check the configuration and pack the upload, with no account. Gives its report. */
export async function packWithoutSending({
  home,
  name,
  database,
  variables,
}: Plan): Promise<{ config: string; report: string }> {
  const wrangler = wranglerAt(home, 'deploy', name, 'dry-run');
  const config = writeConfig(wrangler.folder, { name, database, variables });
  return { config, report: await wrangler.unattended(['deploy', '--dry-run']) };
}

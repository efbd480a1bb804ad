// A file to attach to a question. It has no prompt and no output, and the value of no variable but Bifrost's own.
import { homedir, release } from 'node:os';
import { resolve } from 'node:path';
import { AGENT_CLIS } from '../../protocol/backends.ts';
import { VERSION } from '../../protocol/version.ts';
import { isApiKey } from '../../runner/env-file.ts';
import { errorMessage } from '../../runner/errors.ts';
import { writeSecret } from '../auth/credentials.ts';
import { SETTING_NAMES } from '../daemon/setting-names.ts';
import type { Examination } from './examine.ts';

/** Whatever is misspelt or new counts as a secret. A URL may hold a password, and an allowed command a key. */
const isShown = (name: string) => SETTING_NAMES.includes(name) && !/^BIFROST_(TOKEN|URL|ALLOW)$/.test(name);

const isRelevant = (name: string) =>
  name.startsWith('BIFROST_') || isApiKey(name) || Object.values(AGENT_CLIS).some((cli) => cli.pathVariable === name);

export async function writeBundle(
  typedPath: string,
  { observations, secrets, findings }: Examination,
): Promise<string> {
  const { client, health, runners } = observations.plane;
  const recent = runners && (await client?.jobs.page().catch(() => undefined));
  const variables = Object.entries(observations.settings).filter(([name]) => isRelevant(name));
  const bundle = {
    version: VERSION,
    at: new Date().toISOString(),
    system: { node: process.version, platform: process.platform, release: release(), arch: process.arch },
    settings: Object.fromEntries(variables.map(([name, value]) => [name, isShown(name) ? value : '[set]'])),
    checks: findings,
    health,
    runners,
    jobs: recent?.jobs.map(({ id, type, backend, model, status, errorKind, attempt, runnerName, updatedAt }) => ({
      id,
      type,
      backend,
      model,
      status,
      errorKind,
      attempt,
      runnerName,
      updatedAt,
    })),
  };
  const discreet = (_: string, value: unknown) =>
    typeof value === 'string' ? secrets.mask(value).replaceAll(`${homedir()}/`, '~/') : value;
  const path = resolve(typedPath);
  try {
    writeSecret(path, JSON.stringify(bundle, discreet, 2));
  } catch (error) {
    throw new Error(
      `Cannot write the bundle (${errorMessage(error)}). Name another place: bifrost doctor --bundle FILE`,
    );
  }
  return path;
}

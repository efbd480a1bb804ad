import { parse } from 'dotenv';
import { readOwnersText } from './files.ts';

/** The variables of a `.env` file, or none if there is no such file. A blank value counts as unset. */
export function readEnvFile(path: string): Record<string, string> {
  return Object.fromEntries(Object.entries(parse(readOwnersText(path) ?? '')).filter(([, value]) => value.trim()));
}

/** Whether a variable is an agent's credential, which a running runner reads again when `.env` changes. */
export const isApiKey = (name: string): boolean =>
  /_(API_KEY|AUTH_TOKEN|OAUTH_TOKEN)$/.test(name) && !name.startsWith('BIFROST_');

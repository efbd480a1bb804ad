import { parse } from 'dotenv';
import { readOptionalText } from './files.ts';

/** The variables of a `.env` file, or none if there is no such file. A blank value counts as unset. */
export function readEnvFile(path: string): Record<string, string> {
  const text = readOptionalText(path) ?? '';
  if (text.includes('\0')) throw new Error(`${path} is not UTF-8 text (it looks like UTF-16). Save it again as UTF-8.`);
  return Object.fromEntries(Object.entries(parse(text)).filter(([, value]) => value.trim()));
}

/** Whether a variable is an agent's credential, which a running runner reads again when `.env` changes. */
export const isApiKey = (name: string): boolean =>
  /_(API_KEY|AUTH_TOKEN|OAUTH_TOKEN)$/.test(name) && !name.startsWith('BIFROST_');

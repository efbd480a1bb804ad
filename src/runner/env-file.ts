import { parse } from 'dotenv';
import { readOptionalText, readOwnersText } from './files.ts';

/** The variables of a `.env` file, or none if there is no such file. A blank value counts as unset. */
export function readEnvFile(path: string): Record<string, string> {
  const text = readOptionalText(path) ?? '';
  const variables = Object.entries(parse(text)).filter(([, value]) => value.trim());
  // The file may be a project's own, so a comment in another encoding is let be. Anything worse is refused by name.
  if (text.includes('\0') || variables.some(([, value]) => value.includes('\uFFFD'))) readOwnersText(path);
  return Object.fromEntries(variables);
}

/** Whether a variable is an agent's credential, which a running runner reads again when `.env` changes. */
export const isApiKey = (name: string): boolean =>
  /_(API_KEY|AUTH_TOKEN|OAUTH_TOKEN)$/.test(name) && !name.startsWith('BIFROST_');

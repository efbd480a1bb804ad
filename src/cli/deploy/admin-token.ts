// Cloudflare never gives a secret back, so a new token is on disk before it is uploaded, and the one before it stays
// until the plane has shown which of them it takes. A deploy that is cut short then locks nobody out.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readOptionalText } from '../../runner/files.ts';
import { newAdminToken, writeSecret } from '../auth/credentials.ts';

export function adminTokenIn(folder: string) {
  const file = join(folder, 'token');
  const secretsFile = join(folder, 'new-token.json');
  const unconfirmed = (): string | undefined => JSON.parse(readOptionalText(secretsFile) ?? '{}').BIFROST_TOKEN;

  return {
    file,
    /** What `wrangler deploy --secrets-file` reads. */
    secretsFile,
    /** One that an earlier deploy left unconfirmed may be the plane's by now, so it is not written over. */
    prepare(): string {
      const token = unconfirmed() ?? newAdminToken();
      writeSecret(secretsFile, JSON.stringify({ BIFROST_TOKEN: token }));
      return token;
    },
    candidates: (): string[] => [unconfirmed(), readOptionalText(file)?.trim()].flatMap((token) => token || []),
    confirm(token: string): void {
      writeSecret(file, token);
      rmSync(secretsFile, { force: true });
    },
  };
}

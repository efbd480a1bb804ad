import { problem } from '../../protocol/problem.ts';
import type { Caller } from '../caller.ts';
import type { Env } from '../env.ts';
import { sha256 } from '../secrets.ts';
import type { Database } from '../store/database.ts';
import { tokenWithHash } from '../store/tokens.ts';

/** The id of `BIFROST_TOKEN`, which has no row. */
const ADMIN_TOKEN_ID = 'admin';

export function adminToken(env: Env): string {
  const token = env.BIFROST_TOKEN?.trim();
  if (token) return token;
  throw problem(
    'not_configured',
    'This plane has no admin token, so it refuses every request. Set one: wrangler secret put BIFROST_TOKEN (for wrangler dev, put BIFROST_TOKEN in .dev.vars).',
  );
}

export async function authenticate(request: Request, env: Env, db: Database): Promise<Caller> {
  const secret = /^Bearer +(.+)$/i.exec(request.headers.get('authorization') ?? '')?.[1];
  if (!secret)
    throw problem('unauthorized', 'This route needs a token. Send the header "Authorization: Bearer TOKEN".');
  // Comparing hashes tells a timing attack nothing about the token.
  const [hash, adminHash] = await Promise.all([sha256(secret), sha256(adminToken(env))]);
  if (hash === adminHash) return { tokenId: ADMIN_TOKEN_ID, role: 'admin', runner: null };

  const token = await tokenWithHash(db, hash);
  if (token && token.revokedAt === null) return { tokenId: token.id, role: token.role, runner: token.runner };
  const what = token ? `The token "${token.name}" has been revoked.` : 'This plane does not know that token.';
  throw problem('unauthorized', `${what} Set BIFROST_TOKEN to its admin token, or to one from: bifrost token create`);
}

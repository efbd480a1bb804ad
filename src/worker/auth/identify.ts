import { ADMIN_NAME } from '../../protocol/people.ts';
import { problem } from '../../protocol/problem.ts';
import type { Database } from '../db/database.ts';
import type { Env } from '../env.ts';
import { isSameSecret, sha256 } from '../secrets.ts';
import type { Caller } from './caller.ts';
import { requireOwnOrigin, signInSecret } from './cookie.ts';
import type { TokenRow } from './schema.ts';
import { liveSignIn, tokenWithHash } from './store.ts';

/** `BIFROST_TOKEN`, which has no row. */
const ADMIN = { id: 'admin', name: ADMIN_NAME, role: 'admin', runner: null } as const;

const callerOf = ({ id, name, role, runner }: Pick<TokenRow, keyof typeof ADMIN>, expiresAt?: number): Caller => ({
  tokenId: id,
  name,
  role,
  runner,
  expiresAt,
});

export function adminToken(env: Env): string {
  const token = env.BIFROST_TOKEN?.trim();
  if (token) return token;
  throw problem(
    'not_configured',
    'This plane has no admin token, so it refuses every request. Set one: wrangler secret put BIFROST_TOKEN (for wrangler dev, put BIFROST_TOKEN in .dev.vars).',
  );
}

/** The admin token is part of the hash, so changing it ends every sign-in and link. */
export const signInHash = (secret: string, env: Env): Promise<string> => sha256(`${secret} ${adminToken(env)}`);

/** `advice` is what a refusal tells its reader to do. */
export async function identifyToken(secret: string, env: Env, db: Database, advice: string): Promise<Caller> {
  if (isSameSecret(secret, adminToken(env))) return callerOf(ADMIN);
  const token = await tokenWithHash(db, await sha256(secret));
  if (token && token.revokedAt === null) return callerOf(token);
  const what = token ? `The token "${token.name}" has been revoked.` : 'This plane does not know that token.';
  throw problem('unauthorized', `${what} ${advice}`);
}

export async function identifySignIn(secret: string, env: Env, db: Database): Promise<Caller> {
  const found = await liveSignIn(db, await signInHash(secret, env), Date.now());
  const token = found?.tokenId === ADMIN.id ? ADMIN : found?.token;
  if (found && token) return callerOf(token, found.expiresAt);
  throw problem('unauthorized', 'This sign-in has ended. For a new link, run: bifrost open');
}

const bearerOf = (request: Request) => /^Bearer +(.+)$/i.exec(request.headers.get('authorization') ?? '')?.[1];

/** Whether `identify` will ask D1. */
export function needsLookup(request: Request, env: Env): boolean {
  const token = bearerOf(request);
  return token ? !isSameSecret(token, adminToken(env)) : Boolean(signInSecret(request));
}

export async function identify(request: Request, env: Env, db: Database): Promise<Caller> {
  const token = bearerOf(request);
  if (token) {
    return identifyToken(token, env, db, 'Set BIFROST_TOKEN to its admin token, or to one from: bifrost token create');
  }
  const secret = signInSecret(request);
  if (!secret) {
    throw problem('unauthorized', 'This route needs a token. Send the header "Authorization: Bearer TOKEN".');
  }
  // Another origin cannot read the answer to a GET, but it could read a socket.
  if (!['GET', 'HEAD'].includes(request.method) || request.headers.has('upgrade')) requireOwnOrigin(request);
  return identifySignIn(secret, env, db);
}

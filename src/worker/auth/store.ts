import { and, eq, gt, isNull, lte, or, sql } from 'drizzle-orm';
import type { Database } from '../db/database.ts';
import { type SessionRow, sessions, type TokenRow, tokens } from './schema.ts';

export const allTokens = (db: Database): Promise<TokenRow[]> => db.select().from(tokens).orderBy(tokens.createdAt);

export const tokenWithHash = (db: Database, hash: string): Promise<TokenRow | undefined> =>
  db.select().from(tokens).where(eq(tokens.hash, hash)).get();

export const tokensCalled = (db: Database, idOrName: string): Promise<TokenRow[]> =>
  db
    .select()
    .from(tokens)
    .where(or(eq(tokens.name, idOrName), sql`instr(${tokens.id}, ${idOrName}) = 1`));

export async function insertToken(db: Database, token: TokenRow): Promise<void> {
  await db.insert(tokens).values(token);
}

export async function markRevoked(db: Database, id: string, revokedAt: number): Promise<void> {
  await db.update(tokens).set({ revokedAt }).where(eq(tokens.id, id));
}

const isLive = (kind: SessionRow['kind'], hash: string, now: number) =>
  and(eq(sessions.hash, hash), eq(sessions.kind, kind), gt(sessions.expiresAt, now));

/** Also clears away those that have expired. */
export async function insertSession(db: Database, session: SessionRow, now: number): Promise<void> {
  await db.batch([db.delete(sessions).where(lte(sessions.expiresAt, now)), db.insert(sessions).values(session)]);
}

/** One statement, so that of two browsers with the same link only one gets in. */
export async function redeemLink(
  db: Database,
  linkHash: string,
  cookie: Pick<SessionRow, 'hash' | 'expiresAt'>,
  now: number,
): Promise<boolean> {
  const { meta } = await db
    .update(sessions)
    .set({ ...cookie, kind: 'cookie' })
    .where(isLive('link', linkHash, now));
  return meta.changes > 0;
}

/** `token` is null if it has been revoked, or has no row. */
export const liveSession = (db: Database, hash: string, now: number) =>
  db
    .select({ tokenId: sessions.tokenId, expiresAt: sessions.expiresAt, token: tokens })
    .from(sessions)
    .leftJoin(tokens, and(eq(tokens.id, sessions.tokenId), isNull(tokens.revokedAt)))
    .where(isLive('cookie', hash, now))
    .get();

export async function deleteSession(db: Database, hash: string): Promise<void> {
  await db.delete(sessions).where(eq(sessions.hash, hash));
}

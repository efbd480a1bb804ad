import { and, eq, gt, isNull, lte } from 'drizzle-orm';
import type { Database } from './database.ts';
import { type SessionRow, sessions } from './schema/sessions.ts';
import { tokens } from './schema/tokens.ts';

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

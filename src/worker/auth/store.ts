import { and, eq, gt, isNull, lte, or, sql } from 'drizzle-orm';
import type { Database } from '../db/database.ts';
import { type SignInRow, signIns, type TokenRow, tokens } from './schema.ts';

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

const isLive = (kind: SignInRow['kind'], hash: string, now: number) =>
  and(eq(signIns.hash, hash), eq(signIns.kind, kind), gt(signIns.expiresAt, now));

/** Also clears away those that have expired. */
export async function insertSignIn(db: Database, signIn: SignInRow, now: number): Promise<void> {
  await db.batch([db.delete(signIns).where(lte(signIns.expiresAt, now)), db.insert(signIns).values(signIn)]);
}

/** One statement, so that of two browsers with the same link only one gets in. */
export async function redeemLink(
  db: Database,
  linkHash: string,
  cookie: Pick<SignInRow, 'hash' | 'expiresAt'>,
  now: number,
): Promise<boolean> {
  const { meta } = await db
    .update(signIns)
    .set({ ...cookie, kind: 'cookie' })
    .where(isLive('link', linkHash, now));
  return meta.changes > 0;
}

/** `token` is null if it has been revoked, or has no row. */
export const liveSignIn = (db: Database, hash: string, now: number) =>
  db
    .select({ tokenId: signIns.tokenId, expiresAt: signIns.expiresAt, token: tokens })
    .from(signIns)
    .leftJoin(tokens, and(eq(tokens.id, signIns.tokenId), isNull(tokens.revokedAt)))
    .where(isLive('cookie', hash, now))
    .get();

export async function deleteSignIn(db: Database, hash: string): Promise<void> {
  await db.delete(signIns).where(eq(signIns.hash, hash));
}

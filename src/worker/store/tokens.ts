import { eq, or, sql } from 'drizzle-orm';
import type { Database } from './database.ts';
import { type TokenRow, tokens } from './schema/tokens.ts';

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

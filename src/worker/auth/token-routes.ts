import { z } from 'zod';
import { quoted } from '../../protocol/fields.ts';
import { problem } from '../../protocol/problem.ts';
import { NewToken, Token, TokenRequest } from '../../protocol/token.ts';
import type { Database } from '../db/database.ts';
import { markCutOff } from '../fleet/commands.ts';
import { route } from '../http/route.ts';
import { randomHex, sha256 } from '../secrets.ts';
import { iso, isoOrNull } from '../time.ts';
import type { TokenRow } from './schema.ts';
import { allTokens, insertToken, markRevoked, tokensCalled } from './store.ts';

const TOKENS = '/api/tokens';
const roles = ['admin'] as const;

async function createToken(db: Database, request: TokenRequest): Promise<NewToken> {
  const name = request.name ?? request.runner ?? '';
  const token = `bf_${randomHex(24)}`;
  const row: TokenRow = {
    id: randomHex(6),
    hash: await sha256(token),
    name,
    role: request.role,
    runner: request.role === 'runner' ? (request.runner ?? name) : null,
    createdAt: Date.now(),
    revokedAt: null,
  };
  await insertToken(db, row);
  return { ...tokenRecord(row), token };
}

async function findToken(db: Database, idOrName: string): Promise<TokenRow> {
  const matches = await tokensCalled(db, idOrName);
  const live = matches.filter(({ revokedAt }) => revokedAt === null);
  if (live.length > 1) {
    throw problem(
      'ambiguous_id',
      `${quoted(idOrName)} fits the tokens ${live.map(({ id }) => id).join(', ')}. Give one of these ids.`,
    );
  }
  const token = live[0] ?? matches[0];
  if (!token)
    throw problem('not_found', `No token has the id or name ${quoted(idOrName)}. See them with: bifrost token list`);
  return token;
}

export const tokenRoutes = [
  route(
    { method: 'get', paths: [TOKENS], summary: 'List tokens', roles, result: z.object({ tokens: z.array(Token) }) },
    async ({ db }) => ({ tokens: (await allTokens(db)).map(tokenRecord) }),
  ),

  route(
    {
      method: 'post',
      paths: [TOKENS],
      summary: 'Make a token',
      roles,
      body: TokenRequest,
      statuses: [201],
      result: NewToken,
    },
    ({ db, body }) => createToken(db, body),
  ),

  route(
    {
      method: 'delete',
      paths: [`${TOKENS}/{id}`],
      summary: 'Revoke a token, and close its connections',
      roles,
      result: Token,
    },
    async ({ db, coordinator, params }) => {
      const token = await findToken(db, params.id);
      const revokedAt = token.revokedAt ?? Date.now();
      await markRevoked(db, token.id, revokedAt);
      const runners = await coordinator.hangUpOn(token.id);
      if (token.runner !== null && token.revokedAt === null) runners.push(token.runner);
      if (runners.length > 0) await coordinator.run(markCutOff, runners);
      return tokenRecord({ ...token, revokedAt });
    },
  ),
];

export const tokenRecord = ({ id, name, role, runner, createdAt, revokedAt }: TokenRow): Token => ({
  id,
  name,
  role,
  runner,
  createdAt: iso(createdAt),
  revokedAt: isoOrNull(revokedAt),
});

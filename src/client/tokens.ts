import type { NewToken, Token, TokenRequest } from '../protocol/token.ts';
import { segment, type Transport } from './transport.ts';

const TOKENS = '/api/tokens';

export function tokensAt(transport: Transport) {
  return {
    list: async () => (await transport.json<{ tokens: Token[] }>('GET', TOKENS, { expect: 'tokens' })).tokens,

    create: (request: TokenRequest) => transport.json<NewToken>('POST', TOKENS, { body: request, expect: 'token' }),

    revoke: (idOrName: string) =>
      transport.json<Token>('DELETE', `${TOKENS}/${segment(idOrName)}`, { expect: 'revokedAt' }),
  };
}

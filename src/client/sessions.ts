import type { Overview } from '../protocol/overview.ts';
import type { Session, SignInCode, SignInRequest } from '../protocol/session.ts';
import type { Transport } from './transport.ts';

const SESSION = '/api/session';

export const SIGN_IN_FRAGMENT = '#sign-in=';

export function sessionsAt(transport: Transport) {
  return {
    /** A link that signs one browser in as this client's token, and then shows the dashboard's page at `path`. */
    async link(path = '/'): Promise<{ url: string; expiresAt: string }> {
      const { code, expiresAt } = await transport.json<SignInCode>('POST', '/api/sign-in-links', {
        repeatable: true,
        expect: 'code',
      });
      return { url: `${transport.url}${path}${SIGN_IN_FRAGMENT}${code}`, expiresAt };
    },

    /** For a browser, which keeps the cookie. */
    signIn: (request: SignInRequest) => transport.json<Session>('POST', SESSION, { body: request, expect: 'role' }),

    current: () => transport.json<Session>('GET', SESSION, { expect: 'role' }),

    signOut: () => transport.json<object>('DELETE', SESSION, {}),

    overview: (hours?: number) =>
      transport.json<Overview>('GET', '/api/overview', { query: { hours }, expect: 'counts' }),
  };
}

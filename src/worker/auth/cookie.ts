import { parse, serialize } from 'hono/utils/cookie';
import { quoted } from '../../protocol/fields.ts';
import { problem } from '../../protocol/problem.ts';

/** Cookies know no ports, so each plane of one host needs a name of its own. */
function cookieName(request: Request): string {
  const { port } = new URL(request.url);
  return port ? `bifrost_session_${port}` : 'bifrost_session';
}

export function signInSecret(request: Request): string | undefined {
  const name = cookieName(request);
  return parse(request.headers.get('cookie') ?? '', name)[name];
}

export function signInCookie(request: Request, secret: string, lifetimeMs: number): string {
  // Behind a proxy that ends TLS, only the origin tells that the browser speaks https.
  const secure = (request.headers.get('origin') ?? request.url).startsWith('https:');
  const maxAge = lifetimeMs / 1000;
  return serialize(cookieName(request), secret, { path: '/', httpOnly: true, sameSite: 'Strict', secure, maxAge });
}

/** SameSite is not enough: another port of this host, or a sibling subdomain, is the same site. */
export function requireOwnOrigin(request: Request): void {
  const origin = request.headers.get('origin');
  const { host } = new URL(request.url);
  const isOwn = origin === `https://${host}` || origin === `http://${host}`;
  if (isOwn || request.headers.get('sec-fetch-site') === 'same-origin') return;
  throw problem(
    'forbidden',
    `A sign-in works only on the plane's own pages at ${host}, and this request's origin is ${quoted(origin ?? undefined)}. A script should send "Authorization: Bearer TOKEN", and a proxy must pass the Host header on.`,
  );
}

import { z } from 'zod';
import { FEED_PATH } from '../../protocol/feed.ts';
import { problem } from '../../protocol/problem.ts';
import { DASHBOARD_ROLES, Session, SignInCode, SignInRequest } from '../../protocol/session.ts';
import { requireUpgrade } from '../http/input.ts';
import { type OpenContext, type RouteContext, requireRole, route } from '../http/route.ts';
import { randomHex } from '../secrets.ts';
import { iso, isoOrNull } from '../time.ts';
import type { Caller } from './caller.ts';
import { requireOwnOrigin, signInCookie, signInSecret } from './cookie.ts';
import { identifySignIn, identifyToken, signInHash } from './identify.ts';
import { deleteSignIn, insertSignIn, redeemLink } from './store.ts';

const LINK_MS = 15 * 60_000;
const SIGN_IN_MS = 30 * 86_400_000;
const NEW_LINK = 'For a new link, run: bifrost open';

const paths = ['/api/session'] as const;
const roles = DASHBOARD_ROLES;

const signInRecord = (caller: Caller): Session => ({
  name: caller.name,
  role: caller.role as Session['role'],
  expiresAt: isoOrNull(caller.expiresAt ?? null),
  now: iso(Date.now()),
});

async function signIn({ request, env, db, body }: OpenContext & { body: SignInRequest }): Promise<Response> {
  if (request.headers.has('origin')) requireOwnOrigin(request);
  const { code, token } = body;
  const now = Date.now();
  const secret = randomHex(32);
  const cookie = { hash: await signInHash(secret, env), expiresAt: now + SIGN_IN_MS };
  if (token) {
    const caller = await identifyToken(token, env, db, `Paste another token. ${NEW_LINK}`);
    await insertSignIn(db, { ...cookie, kind: 'cookie', tokenId: requireRole(caller, roles).tokenId }, now);
  } else if (!code) {
    throw problem('unauthorized', `Signing in takes a token, or the code of a link. ${NEW_LINK}`);
  } else if (!(await redeemLink(db, await signInHash(code, env), cookie, now))) {
    throw problem('unauthorized', `This link has been used, or is over ${LINK_MS / 60_000} minutes old. ${NEW_LINK}`);
  }
  const headers = { 'set-cookie': signInCookie(request, secret, SIGN_IN_MS) };
  return Response.json(signInRecord(await identifySignIn(secret, env, db)), { status: 201, headers });
}

async function signOut({ request, env, db, coordinator, caller }: RouteContext): Promise<Response> {
  const secret = signInSecret(request);
  if (secret) await deleteSignIn(db, await signInHash(secret, env));
  // The browser's other tabs lose their feed. Browsers that are still signed in connect again.
  await coordinator.hangUpOnDashboards(caller.tokenId);
  return Response.json({}, { headers: { 'set-cookie': signInCookie(request, '', 0) } });
}

export const signInRoutes = [
  route(
    {
      method: 'post',
      paths: ['/api/sign-in-links'],
      summary: 'Make a single-use link that signs a browser in with this token',
      roles,
      statuses: [201],
      result: SignInCode,
    },
    async ({ db, env, caller: { tokenId } }) => {
      const now = Date.now();
      const code = randomHex(16);
      const expiresAt = now + LINK_MS;
      await insertSignIn(db, { hash: await signInHash(code, env), kind: 'link', tokenId, expiresAt }, now);
      return { code, expiresAt: iso(expiresAt) };
    },
  ),

  route(
    {
      method: 'post',
      paths,
      summary: "Sign a browser in with a link's code or a token, and set its cookie",
      roles: 'anyone',
      body: SignInRequest,
      maxBodyBytes: 10_000,
      statuses: [201],
      result: Session,
    },
    signIn,
  ),

  route({ method: 'get', paths, summary: 'Who is signed in', roles, result: Session }, async ({ caller }) =>
    signInRecord(caller),
  ),

  route({ method: 'delete', paths, summary: 'Sign out', roles, result: z.object({}) }, signOut),

  route(
    { method: 'get', paths: [FEED_PATH], summary: "A dashboard's socket", roles, internal: true, result: z.unknown() },
    async ({ request, caller, coordinator }) => {
      requireUpgrade(request);
      return coordinator.openSocket({ kind: 'dashboard', tokenId: caller.tokenId, expiresAt: caller.expiresAt });
    },
  ),
];

import { Problem } from '../../client/client.ts';
import { SIGN_IN_FRAGMENT } from '../../client/sessions.ts';
import type { Session, SignInRequest } from '../../protocol/session.ts';
import { cache } from './cache.ts';
import { client } from './client.ts';
import { setPlaneTime } from './clock.ts';
import { createStore } from './store.ts';

type Access = { state: 'checking' } | { state: 'out'; reason?: string } | { state: 'in'; session: Session };

export const access = createStore<Access>({ state: 'checking' });

export function useSession(): Session | undefined {
  const current = access.use();
  return current.state === 'in' ? current.session : undefined;
}

export const useIsAdmin = (): boolean => useSession()?.role === 'admin';

const isRefusal = (error: unknown): boolean => error instanceof Problem && error.code === 'unauthorized';

function admit(session: Session): void {
  setPlaneTime(Date.parse(session.now));
  access.set({ state: 'in', session });
}

function leave(reason?: string): void {
  access.set({ state: 'out', reason });
  cache.clear();
}

/** Shows the sign-in page if the plane has refused the cookie. */
export function leaveIfRefused(error: unknown): void {
  if (isRefusal(error) && access.get().state === 'in') leave('Your sign-in has ended.');
}

export const signIn = async (request: SignInRequest): Promise<void> => admit(await client.sessions.signIn(request));

export async function signOut(): Promise<void> {
  await client.sessions.signOut();
  leave();
}

/** Takes a link's code out of the address bar and the history. */
function takeCode(): string | undefined {
  if (!location.hash.startsWith(SIGN_IN_FRAGMENT)) return undefined;
  const code = location.hash.slice(SIGN_IN_FRAGMENT.length);
  history.replaceState(null, '', location.pathname + location.search);
  return code;
}

async function enter(code: string | undefined): Promise<void> {
  access.set({ state: 'checking' });
  cache.clear();
  let linkFault: string | undefined;
  try {
    if (code) return await signIn({ code });
  } catch (error) {
    linkFault = (error as Error).message;
  }
  // A link that is opened twice fails, but its first use has left the cookie.
  await client.sessions.current().then(admit, (error) => leave(isRefusal(error) ? linkFault : error.message));
}

export function checkSignIn(): void {
  void enter(takeCode());
  addEventListener('hashchange', () => {
    const code = takeCode();
    if (code) void enter(code);
  });
  cache.getQueryCache().subscribe(({ query }) => leaveIfRefused(query.state.error));
  cache.getMutationCache().subscribe(({ mutation }) => leaveIfRefused(mutation?.state.error));
}

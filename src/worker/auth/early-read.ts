// A dashboard's read would wait a round trip to D1 for the check of its sign-in. If this isolate has let that sign-in
// through before, the read goes on meanwhile. Its answer still leaves only once the check has passed.
import { canonicalJson } from '../../protocol/canonical-json.ts';
import { sha256 } from '../secrets.ts';
import type { Caller } from './caller.ts';
import { signInSecret } from './cookie.ts';

const MAX_REMEMBERED = 200;

/** By the hash of a cookie. */
const lastCallers = new Map<string, Caller>();

function secretOfRead(request: Request): string | undefined {
  const isPlain = request.method === 'GET' && !request.headers.has('upgrade') && !request.headers.has('authorization');
  return isPlain ? signInSecret(request) : undefined;
}

export async function answerOnceChecked(
  request: Request,
  check: () => Promise<Caller>,
  answer: (caller: Caller) => Promise<Response>,
): Promise<Response> {
  const secret = secretOfRead(request);
  if (!secret) return answer(await check());

  const key = await sha256(secret);
  const expected = lastCallers.get(key);
  const early = expected && answer(expected);
  // Its failure is for the caller to see, if there turns out to be one.
  early?.catch(() => {});
  const drop = () => early?.then(({ body }) => body?.cancel()).catch(() => {});

  const caller = await check().catch(async (error) => {
    lastCallers.delete(key);
    await drop();
    throw error;
  });
  if (early && canonicalJson(caller) === canonicalJson(expected)) return early;
  await drop();
  if (lastCallers.size >= MAX_REMEMBERED) lastCallers.clear();
  lastCallers.set(key, caller);
  return answer(caller);
}

// One attempt to deliver one notification.
import type { Notification } from '../../protocol/notification.ts';
import { cutEnd } from '../../protocol/text.ts';
import { VERSION } from '../../protocol/version.ts';
import { formOf } from './forms.ts';
import type { TargetRow } from './schema.ts';
import { signedHeaders } from './signature.ts';

/** Standard Webhooks advises 15 to 30 s, and a client waits 30 s for the answer to a test. */
export const POST_TIMEOUT_MS = 15_000;
const MAX_RETRY_AFTER_MS = 24 * 3_600_000;
const QUOTED_CHARS = 200;
/** These say that the receiver is up, and objects to this one body. */
const REFUSALS = [400, 413, 422];

export interface Failure {
  error: string;
  isRefusal?: boolean;
  /** The receiver is gone for good, and asks not to be sent this again. */
  isGone?: boolean;
  /** From Retry-After. */
  notBefore?: number;
}

function retryAfter(header: string | null, now: number): number | undefined {
  const at = /^\d+(\.\d+)?$/.test(header ?? '') ? now + Number(header) * 1000 : Date.parse(header ?? '');
  return Number.isNaN(at) ? undefined : Math.ceil(Math.min(at, now + MAX_RETRY_AFTER_MS));
}

/** The start of the answer, however long it is. */
async function firstWords({ body }: Response): Promise<string> {
  const reader = body?.getReader();
  const piece = await reader?.read().catch(() => undefined);
  await reader?.cancel().catch(() => undefined);
  return new TextDecoder().decode(piece?.value);
}

/** Receivers and the runtime may repeat what they were given. */
function withoutSecrets(text: string, { url, token }: TargetRow): string {
  const { pathname, search } = new URL(url);
  const secrets = [pathname.slice(1), search.slice(1), token ?? ''].filter(Boolean);
  const hidden = secrets.reduce((rest, secret) => rest.replaceAll(secret, '…'), text);
  return cutEnd(hidden.replace(/\s+/g, ' ').trim(), QUOTED_CHARS);
}

/** For a 429 from a service that counts requests by IP address. */
const SHARED_ADDRESS: Partial<Record<TargetRow['format'], string>> = {
  ntfy: " ntfy.sh's free tier limits by IP address, which a plane on Cloudflare shares with other Workers. Give the target the token of a paid account, or use a server of your own.",
  discord:
    ' Discord at times limits by IP address, which a plane on Cloudflare shares with other Workers. If it lasts, add a target of another kind.',
};

function adviceOn(status: number, { format }: TargetRow): string {
  if (status === 429) return SHARED_ADDRESS[format] ?? '';
  if (status === 410) return " The notification is not sent again. Change the target's URL, or remove the target.";
  if (status < 400) return ' Bifrost follows no redirect: give the target the URL that it leads to.';
  if (status === 401 || status === 403) return " Check the target's URL and token.";
  if (status === 404 || status === 405) return " Check the target's URL.";
  return REFUSALS.includes(status) ? " Check the target's format." : '';
}

async function failureOf(response: Response, target: TargetRow): Promise<Failure> {
  const { status } = response;
  const words = withoutSecrets(await firstWords(response), target);
  return {
    error: `The receiver answered ${status}${words && ` (${words})`}.${adviceOn(status, target)}`,
    isRefusal: REFUSALS.includes(status),
    isGone: status === 410,
    notBefore: retryAfter(response.headers.get('retry-after'), Date.now()),
  };
}

/** Gives nothing if the receiver has accepted it. It never throws. */
export async function post(target: TargetRow, webhookId: string, notification: Notification) {
  // A timer that is left running would keep the coordinator from hibernating.
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), POST_TIMEOUT_MS);
  try {
    const { headers, body } = formOf(notification, target);
    const response = await fetch(target.url, {
      method: 'POST',
      headers: {
        ...headers,
        ...(await signedHeaders(target.secret, webhookId, body, Date.now())),
        ...(target.token && { authorization: `Bearer ${target.token}` }),
        'user-agent': `Bifrost/${VERSION}`,
      },
      body,
      redirect: 'manual',
      signal: late.signal,
    });
    if (!response.ok) return await failureOf(response, target);
    await response.body?.cancel().catch(() => undefined);
    return undefined;
  } catch (error) {
    const how = late.signal.aborted
      ? `did not answer within ${POST_TIMEOUT_MS / 1000} s`
      : `could not be reached (${withoutSecrets((error as Error).message, target).replace(/\.$/, '')})`;
    return { error: `The receiver ${how}. Check that it is up, and that the plane can reach it.` } as Failure;
  } finally {
    clearTimeout(timer);
  }
}

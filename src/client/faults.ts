// What went wrong with a request, in one line, and whether trying again could help.
import { Problem, type ProblemDocument } from '../protocol/problem.ts';
import type { Answer } from './fetch.ts';

/** No Bifrost plane answered: nothing listens, the connection broke, or something else is at the URL. */
export class PlaneUnreachable extends Error {
  override readonly name = 'PlaneUnreachable';

  constructor(
    message: string,
    readonly reason: 'refused' | 'timeout' | 'network' | 'not_a_plane',
  ) {
    super(message);
  }
}

export const notAPlane = (url: string, answer: string): PlaneUnreachable =>
  new PlaneUnreachable(`${url} is not a Bifrost plane: it answered ${answer}. Check the URL.`, 'not_a_plane');

export const noAnswer = (url: string, waitedMs: number): PlaneUnreachable =>
  new PlaneUnreachable(`Cannot reach the plane at ${url}: no answer in ${waitedMs / 1000} s.`, 'timeout');

const UNTRUSTED =
  'its certificate is not trusted. If it is your own, set NODE_EXTRA_CA_CERTS to the file of its issuer';

const CAUSES: Record<string, string> = {
  ECONNREFUSED: 'connection refused',
  ECONNRESET: 'the connection was dropped',
  UND_ERR_SOCKET: 'the connection was dropped',
  ENOTFOUND: 'there is no such host',
  EPROTO: 'it does not speak https',
  ERR_SSL_WRONG_VERSION_NUMBER: 'it does not speak https',
  DEPTH_ZERO_SELF_SIGNED_CERT: UNTRUSTED,
  SELF_SIGNED_CERT_IN_CHAIN: UNTRUSTED,
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: UNTRUSTED,
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: UNTRUSTED,
};

/** Node's fetch says only "fetch failed", and keeps the reason in `cause`. */
export function networkFault(url: string, error: unknown): PlaneUnreachable {
  const { code = '', message, proxy } = ((error as Error).cause ?? error) as Error & { code?: string; proxy?: string };
  const cause = CAUSES[code] ?? (message.split('\n')[0] || code);
  if (proxy) {
    const fix = "Check the proxy's address and password, or add the plane's host to NO_PROXY.";
    return new PlaneUnreachable(
      `Cannot reach the plane at ${url} through the proxy ${proxy}: ${cause}. ${fix}`,
      'network',
    );
  }
  const reason = code === 'ECONNREFUSED' ? 'refused' : 'network';
  return new PlaneUnreachable(`Cannot reach the plane at ${url}: ${cause}.`, reason);
}

/** What an answer means that comes from a server in front of the plane. */
function obstacle({ status, headers }: Answer): string | undefined {
  if (status >= 500) return `a server on the way answered ${status}`;
  if (status === 407) return 'the proxy answered 407. Put its user and password in its URL';
  if (status === 429) {
    return "a server on the way answered 429, too many requests. Cloudflare's free plan allows 100,000 a day: wait for midnight UTC, or move to the paid plan. On your own domain, check its rate limiting rules too";
  }
  if (status === 403 && headers.get('server') === 'cloudflare') {
    return "Cloudflare answered 403 in its place. Exempt this host from the domain's bot, firewall and Access rules, or use the workers.dev address";
  }
}

/** The error for an answer that is not a success. */
export async function refusal(url: string, response: Answer): Promise<Problem | PlaneUnreachable> {
  const document: Partial<ProblemDocument> | null = await response
    .text()
    .then(JSON.parse)
    .catch(() => null);
  if (document?.type?.startsWith?.('urn:bifrost:')) return new Problem(document as ProblemDocument);
  const { status, headers } = response;
  const inTheWay = obstacle(response);
  if (inTheWay) return new PlaneUnreachable(`Cannot reach the plane at ${url}: ${inTheWay}.`, 'network');
  const location = headers.get('location');
  return notAPlane(url, location ? `with a redirect to ${location}` : `HTTP ${status}`);
}

export function isTransient(error: unknown): boolean {
  if (error instanceof Problem) return error.code === 'unavailable' || error.code === 'internal';
  return error instanceof PlaneUnreachable && error.reason !== 'not_a_plane';
}

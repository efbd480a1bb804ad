import { isTransient, networkFault, noAnswer, notAPlane, PlaneUnreachable, refusal } from './faults.ts';
import type { Answer, Fetch } from './fetch.ts';

export interface TransportOptions {
  url: string;
  /** A browser that has the dashboard's cookie needs none. */
  token?: string;
  /** How long to wait for an answer to begin. By default 10 s for a read and 30 s for a write. */
  timeoutMs?: number;
  fetch?: Fetch;
}

type Method = 'GET' | 'POST' | 'PATCH' | 'DELETE';

export interface Call {
  query?: Record<string, string | number | readonly string[] | undefined>;
  body?: unknown;
  headers?: Record<string, string>;
  /** Whether sending it twice does no harm. True by default for a GET. */
  repeatable?: boolean;
  signal?: AbortSignal;
}

/** Short, so that a plane that is down is named within two seconds. */
const RETRY_DELAYS_MS = [50, 250, 750];

/** One spelling for each plane: with its scheme, and with no slash at the end. */
export function planeUrl(typed: string): string {
  const text = typed.trim();
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])(:|\/|$)/i.test(text);
  const whole = isLocal ? `http://${text}` : text;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  if (url?.username || url?.password) throw new Error("The plane's URL cannot hold a user name or a password.");
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new Error(`The plane's URL must start with http:// or https://, not ${JSON.stringify(typed)}.`);
  }
  return url.origin + url.pathname.replace(/\/$/, '');
}

export function bearer(typed = ''): { authorization?: string } {
  const token = typed.trim();
  // Left to fetch, the refusal would quote the token.
  if (/[^ -~]/.test(token)) throw new Error('The token has a character that no token has. Copy it again.');
  return token ? { authorization: `Bearer ${token}` } : {};
}

export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener('abort', abort);
      resolve();
    }, ms);
    signal?.addEventListener('abort', abort, { once: true });
  });
}

function queryString(query: Call['query'] = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return given.length
    ? `?${new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)]))}`
    : '';
}

export function createTransport(options: TransportOptions) {
  const { timeoutMs, fetch = globalThis.fetch } = options;
  const url = planeUrl(options.url);
  const authorization = bearer(options.token);

  /** Sends once, and gives the answer as soon as it begins. */
  async function open(method: Method, path: string, { query, body, headers, signal }: Call): Promise<Answer> {
    const request = {
      method,
      body: body === undefined ? undefined : JSON.stringify(body),
      headers: {
        ...authorization,
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
    };
    const limitMs = timeoutMs ?? (method === 'GET' ? 10_000 : 30_000);
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), limitMs);
    try {
      const response = await fetch(url + path + queryString(query), {
        ...request,
        redirect: 'manual',
        signal: signal ? AbortSignal.any([signal, late.signal]) : late.signal,
      }).catch((error) => {
        signal?.throwIfAborted();
        throw late.signal.aborted ? noAnswer(url, limitMs) : networkFault(url, error);
      });
      if (response.status < 200 || response.status > 299) throw await refusal(url, response);
      return response;
    } finally {
      clearTimeout(timer);
    }
  }

  /** Runs `attempt` again after a passing fault, if that is safe. A refused connection has sent nothing. */
  async function retrying<Result>(attempt: () => Promise<Result>, { repeatable, signal }: Call): Promise<Result> {
    for (const delay of RETRY_DELAYS_MS) {
      try {
        return await attempt();
      } catch (error) {
        const reason = error instanceof PlaneUnreachable ? error.reason : undefined;
        if (reason !== 'refused' && !(repeatable && isTransient(error) && reason !== 'timeout')) throw error;
        await pause(delay, signal);
      }
    }
    return attempt();
  }

  function read(method: Method, path: string, mediaType: string, call: Call): Promise<string> {
    const attempt = async () => {
      const response = await open(method, path, call);
      await expectMediaType(response, mediaType);
      return response.text().catch((error) => {
        call.signal?.throwIfAborted();
        throw networkFault(url, error);
      });
    };
    return retrying(attempt, { repeatable: method === 'GET', ...call });
  }

  async function expectMediaType(response: Answer, expected: string): Promise<void> {
    const actual = response.headers.get('content-type')?.split(';')[0];
    if (actual === expected) return;
    await response.body?.cancel();
    throw notAPlane(url, `with ${actual ?? 'untyped content'}`);
  }

  return {
    url,
    retrying,

    text: (path: string) => read('GET', path, 'text/plain', {}),

    /** `expect` is a field that the plane's answer always has. It tells a plane from other servers of JSON. */
    async json<Result>(method: Method, path: string, call: Call & { expect?: keyof Result }): Promise<Result> {
      const text = await read(method, path, 'application/json', call);
      try {
        const result = JSON.parse(text);
        if (!call.expect || call.expect in result) return result;
      } catch {
        // Text that is no JSON object gets the same verdict.
      }
      throw notAPlane(url, 'with JSON of another kind');
    },

    /** Opens a stream of server-sent events, once. */
    async events(path: string, call: Call): Promise<ReadableStream<Uint8Array>> {
      const response = await open('GET', path, call);
      await expectMediaType(response, 'text/event-stream');
      return response.body as ReadableStream<Uint8Array>;
    },
  };
}

export type Transport = ReturnType<typeof createTransport>;

/** Makes an id or a name one segment of a path. A URL would resolve a segment of dots away. */
export function segment(name: string): string {
  if (/^\.{0,2}$/.test(name.trim())) throw new Error(`${JSON.stringify(name)} is not an id or a name.`);
  return encodeURIComponent(name.trim());
}

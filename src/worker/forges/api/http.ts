// Requests to one forge. The token goes to that forge's API alone: no redirect and no link of a page is followed with it.
import type { z } from 'zod';
import type { ForgeErrorKind } from '../../../protocol/forge.ts';
import { cutEnd, tail } from '../../../protocol/text.ts';
import { VERSION } from '../../../protocol/version.ts';

export const REQUEST_TIMEOUT_MS = 15_000;
const LIMIT_WAIT_MS = { least: 1000, usual: 60_000, most: 3_600_000 };
const LOG_BYTES = 16_000;

export class ForgeError extends Error {
  constructor(
    readonly kind: ForgeErrorKind,
    message: string,
    /** 0 if there was no answer. */
    readonly status = 0,
    readonly retryAt = 0,
  ) {
    super(message);
  }

  /** What was asked for has been deleted or moved. */
  get isGone(): boolean {
    return [301, 404, 410].includes(this.status);
  }

  /** No other request would fare better now. */
  get isGeneral(): boolean {
    return this.kind === 'token' || this.kind === 'rate_limit' || [0, 502, 503, 504].includes(this.status);
  }
}

/** For `catch`: gives the error if the forge has refused with one of these, and throws it again otherwise. */
export const refusedWith =
  (...statuses: number[]) =>
  (error: unknown): ForgeError => {
    if (error instanceof ForgeError && !error.isGeneral && statuses.includes(error.status)) return error;
    throw error;
  };

interface Answer<Value> {
  value: Value;
  hasNext: boolean;
}

export type Remembered = Record<string, Answer<unknown> & { etag: string }>;

/** What was answered last time, by path. Only what is asked again is kept. */
export class Memo {
  readonly kept: Remembered = {};
  constructor(readonly earlier: Remembered = {}) {}
}

function limitEnd({ headers }: Response, forgeTime: number): number {
  const reset = headers.get('x-ratelimit-remaining') === '0' && Number(headers.get('x-ratelimit-reset')) * 1000;
  const wait = Number(headers.get('retry-after')) * 1000 || (reset ? reset - forgeTime : LIMIT_WAIT_MS.usual);
  return Date.now() + Math.min(Math.max(wait, LIMIT_WAIT_MS.least), LIMIT_WAIT_MS.most);
}

function jsonIn(text: string) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A log can be larger than the plane's memory. */
async function endOf({ body }: Response): Promise<string> {
  const pieces: Uint8Array[] = [];
  let bytes = 0;
  for await (const piece of body ?? []) {
    pieces.push(piece);
    bytes += piece.length;
    while (bytes - (pieces[0]?.length ?? 0) >= LOG_BYTES) bytes -= pieces.shift()?.length ?? 0;
  }
  return tail(await new Blob(pieces).text(), LOG_BYTES);
}

export class ForgeHttp {
  /** The forge's clock at its last answer. */
  time = Date.now();

  constructor(
    private readonly token: string,
    private readonly beforeRequest: () => Promise<void>,
  ) {}

  async #fetch<Value>(url: string, init: RequestInit, read: (response: Response) => Promise<Value>): Promise<Value> {
    await this.beforeRequest();
    // A timer that is left running would keep the coordinator from hibernating.
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), REQUEST_TIMEOUT_MS);
    try {
      return await read(await fetch(url, { ...init, redirect: 'manual', signal: late.signal }));
    } catch (error) {
      if (error instanceof ForgeError) throw error;
      const why = late.signal.aborted ? `no answer in ${REQUEST_TIMEOUT_MS / 1000} s` : (error as Error).message;
      throw new ForgeError('unreachable', this.#quoted(why));
    } finally {
      clearTimeout(timer);
    }
  }

  #quoted(words: string): string {
    return cutEnd(words.replaceAll(this.token, '…').replace(/\s+/g, ' ').trim(), 400).replace(/\.$/, '');
  }

  #headers(): Record<string, string> {
    return { authorization: `Bearer ${this.token}`, accept: 'application/json', 'user-agent': `Bifrost/${VERSION}` };
  }

  async #errorOf(response: Response, request: string): Promise<ForgeError> {
    const { status, headers } = response;
    const { message, errors } = jsonIn(await response.text()) ?? {};
    const details = Array.isArray(errors) ? errors.map((each) => each?.message ?? each?.field ?? each) : [];
    const said = this.#quoted([message, ...details].filter(Boolean).join(': '));
    const words = `${status} to ${request}${said && `: ${said}`}`;
    const isSpent = headers.get('x-ratelimit-remaining') === '0' || headers.has('retry-after');
    if (status === 429 || (status === 403 && (isSpent || /rate limit/i.test(said))))
      return new ForgeError('rate_limit', words, status, limitEnd(response, this.time));
    return new ForgeError(status === 401 ? 'token' : status >= 500 ? 'unreachable' : 'access', words, status);
  }

  #ask<Value>(method: string, url: string, shape: z.ZodType<Value>, body?: object, memo?: Memo) {
    const earlier = memo?.earlier[url] as (Answer<Value> & { etag: string }) | undefined;
    const headers = {
      ...this.#headers(),
      ...(body && { 'content-type': 'application/json' }),
      ...(earlier && { 'if-none-match': earlier.etag }),
    };
    return this.#fetch(url, { method, headers, body: body && JSON.stringify(body) }, async (response) => {
      const { status, headers } = response;
      const request = `${method} ${new URL(url).pathname}`;
      this.time = Date.parse(headers.get('date') ?? '') || Date.now();
      if (status === 304 && memo && earlier) {
        memo.kept[url] = earlier;
        return earlier;
      }
      if (!response.ok) throw await this.#errorOf(response, request);
      const parsed = shape.safeParse(jsonIn(await response.text()));
      if (!parsed.success) throw new ForgeError('unreachable', `an answer to ${request} that is no forge's`, status);
      const answer = { value: parsed.data, hasNext: /rel="next"/.test(headers.get('link') ?? '') };
      const etag = headers.get('etag');
      if (memo && etag) memo.kept[url] = { ...answer, etag };
      return answer;
    });
  }

  async get<Value>(url: string, shape: z.ZodType<Value>, memo?: Memo): Promise<Value> {
    return (await this.#ask('GET', url, shape, undefined, memo)).value;
  }

  async send<Value>(method: string, url: string, body: object, shape: z.ZodType<Value>): Promise<Value> {
    return (await this.#ask(method, url, shape, body)).value;
  }

  /** `url` has a query. `isUnlinked` is for a list that does not say whether it has another page. */
  async pages<Item>(url: string, shape: z.ZodType<Item[]>, memo?: Memo, isUnlinked = false): Promise<Item[]> {
    const pages: Item[][] = [];
    for (let isMore = true; isMore; ) {
      const { value, hasNext } = await this.#ask('GET', `${url}&page=${pages.length + 1}`, shape, undefined, memo);
      // A server that does not page this list gives all of it each time.
      if (isUnlinked && JSON.stringify(value) === JSON.stringify(pages.at(-1))) break;
      pages.push(value);
      isMore = value.length > 0 && (hasNext || isUnlinked);
    }
    return pages.flat();
  }

  /** GitHub keeps logs on another host, under an address that is its own permission. */
  async logEnd(url: string): Promise<string | undefined> {
    const read = async (response: Response) => (response.ok ? endOf(response) : void (await response.body?.cancel()));
    const { text, location } = await this.#fetch(url, { headers: this.#headers() }, async (response) => ({
      location: response.headers.get('location'),
      text: await read(response),
    }));
    return location ? this.#fetch(new URL(location, url).href, {}, read) : text;
  }
}

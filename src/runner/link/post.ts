import { EXCHANGE_PATH, type Exchange, type Reply } from '../../protocol/exchange.ts';
import { isPlainObject } from '../../protocol/fields.ts';
import type { PlaneAddress } from './address.ts';
import { isProblem, notAPlane, refused, unreachable } from './trouble.ts';

/** An exchange over HTTP. Rejects with a `Trouble`. */
export async function postExchange(
  { url, headers }: PlaneAddress,
  exchange: Exchange,
  signal: AbortSignal,
): Promise<Reply> {
  let response: Response;
  let body: unknown;
  try {
    response = await fetch(url + EXCHANGE_PATH, {
      method: 'POST',
      headers: { ...headers, 'content-type': 'application/json' },
      body: JSON.stringify(exchange),
      // The token goes only where its owner pointed it.
      redirect: 'manual',
      signal,
    });
    body = await response.json().catch((error) => (error instanceof SyntaxError ? undefined : Promise.reject(error)));
  } catch (error) {
    throw unreachable(url, error);
  }
  if (response.ok && isPlainObject(body) && body.type === 'reply') return body as unknown as Reply;
  throw isProblem(body) ? refused(url, body) : notAPlane(url, response.status);
}

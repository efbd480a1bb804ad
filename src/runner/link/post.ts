import { networkFault, notAPlane, refusal } from '../../client/faults.ts';
import { EXCHANGE_PATH, type Exchange, type Reply } from '../../protocol/exchange.ts';
import type { PlaneAddress } from './address.ts';
import { troubleOf } from './trouble.ts';

function replyIn(text: string): Reply | undefined {
  try {
    const body = JSON.parse(text);
    return body.type === 'reply' ? body : undefined;
  } catch {
    return undefined;
  }
}

/** An exchange over HTTP. Rejects with a `Trouble`. */
export async function postExchange(
  { url, headers, fetch }: PlaneAddress,
  exchange: Exchange,
  signal: AbortSignal,
): Promise<Reply> {
  const lost = (error: unknown) => Promise.reject(troubleOf(url, networkFault(url, signal.reason ?? error)));
  const response = await fetch(url + EXCHANGE_PATH, {
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json' },
    body: JSON.stringify(exchange),
    redirect: 'manual',
    signal,
  }).catch(lost);
  if (response.status !== 200) throw troubleOf(url, await refusal(url, response));
  const reply = replyIn(await response.text().catch(lost));
  if (reply) return reply;
  throw troubleOf(url, notAPlane(url, 'with something else'));
}

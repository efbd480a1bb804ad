// How commands and runners reach a plane. Node's own fetch obeys no proxy, and compiles a WebAssembly parser at each
// start, which takes five times as long as starting Node.
import type { IncomingMessage } from 'node:http';
import { VERSION } from '../protocol/version.ts';
import type { Answer, Fetch } from './fetch.ts';
import { proxyFor, relayThrough, tunnelThrough, type Variables } from './proxy.ts';

/** Cloudflare's bot rules refuse a request that has none. */
export const USER_AGENT = { 'user-agent': `bifrost/${VERSION}` };

/** Longer than any wait of the client's own. It ends an answer that stops halfway. */
const IDLE_MS = 60_000;

function answerOf(response: IncomingMessage): Answer {
  return {
    status: response.statusCode ?? 0,
    headers: { get: (name) => response.headers[name]?.toString() ?? null },
    text: async () => (await response.setEncoding('utf8').toArray()).join(''),
    get body() {
      const pieces = response[Symbol.asyncIterator]();
      return new ReadableStream({
        async pull(controller) {
          const { done, value } = await pieces.next();
          if (done) controller.close();
          else controller.enqueue(value);
        },
        cancel: () => void response.destroy(),
      });
    },
  };
}

export const nodeFetch =
  (variables: Variables): Fetch =>
  async (url, { method, headers, body, signal }) => {
    const isSecure = url.startsWith('https:');
    const proxy = proxyFor(url, variables);
    const agent = proxy && (await (isSecure ? tunnelThrough : relayThrough)(proxy, url));
    // An import would read every export, and in newer Node one of those loads fetch after all.
    const { request } = process.getBuiltinModule(isSecure ? 'node:https' : 'node:http');
    return new Promise((resolve, reject) => {
      const fail = (error: Error) => reject(Object.assign(error, { proxy: proxy?.host }));
      const options = { method, headers: { ...USER_AGENT, ...headers }, agent, signal, timeout: IDLE_MS };
      const sent = request(url, options, (response) => resolve(answerOf(response)));
      sent.on('error', fail).on('timeout', () => sent.destroy(new Error('it stopped answering')));
      sent.on(
        'proxyConnect',
        ({ statusCode = 200 }) => statusCode === 200 || fail(new Error(`it answered ${statusCode}`)),
      );
      // A request that still waits for its tunnel does not notice the signal.
      const abort = () => fail(new Error('it did not answer'));
      signal.addEventListener('abort', abort);
      sent.on('close', () => signal.removeEventListener('abort', abort)).end(body);
    });
  };

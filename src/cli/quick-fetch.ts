// Node's own fetch compiles a WebAssembly parser at each start, which takes five times as long as starting Node.
import type { IncomingMessage } from 'node:http';
import type { Answer, Fetch } from '../client/fetch.ts';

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

export const quickFetch: Fetch = (url, { method, headers, body, signal }) =>
  new Promise((resolve, reject) => {
    // An import would read every export, and in newer Node one of those loads fetch after all.
    const { request } = process.getBuiltinModule(url.startsWith('https:') ? 'node:https' : 'node:http');
    const sent = request(url, { method, headers, signal, timeout: IDLE_MS }, (response) => resolve(answerOf(response)));
    sent.on('error', reject).on('timeout', () => sent.destroy(new Error('it stopped answering')));
    sent.end(body);
  });

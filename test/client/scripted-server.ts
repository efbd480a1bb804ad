import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { problem } from '../../src/protocol/problem.ts';

/** A server on loopback that gives the nth request to the nth answer, and all later ones to the last. */
export async function scriptedServer(...answers) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    requests.push({ method, url, headers, body: await text(request) });
    answers[Math.min(requests.length, answers.length) - 1](response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const close = () => once(server.close().closeAllConnections() ?? server, 'close');
  onTestFinished(() => (server.listening ? close() : undefined));
  return { url: `http://127.0.0.1:${port}`, port, requests, close };
}

export const reply = (status, type, body) => (response) =>
  response.writeHead(status, { 'content-type': type }).end(body);

export const json = (value, status = 200) => reply(status, 'application/json', JSON.stringify(value));

export function refuse(code, detail = 'No.') {
  const { document } = problem(code, detail);
  return reply(document.status, 'application/problem+json', JSON.stringify(document));
}

export const drop = (response) => response.destroy();

export const hang = () => {};

// A web server on loopback that keeps what it is sent, and answers as the test tells it to.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export interface Received {
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
}

type Answer = (response: ServerResponse, received: Received) => unknown;

/** It lasts for one test. */
export async function startReceiver(answer: Answer = (response) => response.end()) {
  const server = createServer(async (request, response) => {
    const received = { path: request.url, headers: request.headers, body: await text(request) };
    receiver.received.push(received);
    receiver.answer(response, received);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const receiver = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    received: [] as Received[],
    answer,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
  onTestFinished(receiver.close);
  return receiver;
}

// A faulty network between runners and a plane, on loopback. It forwards whole messages, so it can lose or repeat one.
import { once } from 'node:events';
import { createServer, request as httpRequest } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { WebSocket, WebSocketServer } from 'ws';

export type Fate = 'deliver' | 'drop' | 'duplicate';

export interface Message {
  to: 'plane' | 'runner';
  over: 'socket' | 'http';
  /** Of the request, over HTTP. */
  method?: string;
  text: string;
}

const COPIES = { drop: 0, deliver: 1, duplicate: 2 };

export async function startProxy(planeUrl: string) {
  /** Each runner's socket, with its twin to the plane. */
  const pairs = new Set<{ sockets: WebSocket[]; isSilenced: boolean }>();
  const sockets = new WebSocketServer({ noServer: true });
  const server = createServer();

  const proxy = {
    url: '',
    /** False makes a network that lets no WebSocket through. */
    allowsSockets: true,
    /** True refuses every request. Use `cutSockets` for those that are open. */
    isDown: false,
    /** Decides what becomes of each message. A dropped HTTP message resets its connection. */
    fate: (_message: Message): Fate => 'deliver',
    openSockets: () => [...pairs].filter(({ isSilenced }) => !isSilenced).length,
    /** Leaves the present sockets half-open: nothing passes, and neither end is told. */
    silenceSockets() {
      for (const pair of pairs) pair.isSilenced = true;
    },
    cutSockets() {
      for (const pair of pairs) for (const socket of pair.sockets) socket.terminate();
      pairs.clear();
    },
    async close() {
      proxy.isDown = true;
      proxy.cutSockets();
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };

  async function forward({ url, method, headers }, body) {
    const request = httpRequest(planeUrl + url, { method, headers, agent: false });
    request.on('error', () => {});
    const [response] = await once(request.end(body), 'response');
    return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
  }

  server.on('request', async (request, response) => {
    try {
      const { method } = request;
      const body = await buffer(request);
      const fate = proxy.isDown ? 'drop' : proxy.fate({ to: 'plane', over: 'http', method, text: body.toString() });
      if (fate === 'drop') return response.destroy();
      if (fate === 'duplicate') await forward(request, body);
      const answer = await forward(request, body);
      if (proxy.fate({ to: 'runner', over: 'http', method, text: answer.body.toString() }) === 'drop')
        return response.destroy();
      response.writeHead(answer.status, answer.headers).end(answer.body);
    } catch {
      response.destroy();
    }
  });

  function join(runner: WebSocket, plane: WebSocket) {
    const pair = { sockets: [runner, plane], isSilenced: false };
    pairs.add(pair);
    const relay = (from: WebSocket, onward: WebSocket, to: Message['to']) => {
      from.on('message', (data) => {
        const text = data.toString();
        const fate = pair.isSilenced ? 'drop' : proxy.fate({ to, over: 'socket', text });
        for (let copy = 0; copy < COPIES[fate]; copy++) onward.send(text);
      });
      from.on('error', () => {});
      from.on('close', () => {
        if (pair.isSilenced) return;
        pairs.delete(pair);
        onward.terminate();
      });
    };
    relay(runner, plane, 'plane');
    relay(plane, runner, 'runner');
  }

  server.on('upgrade', (request, connection, head) => {
    connection.on('error', () => {});
    if (proxy.isDown || !proxy.allowsSockets) return connection.destroy();
    const headers = { authorization: request.headers.authorization };
    const plane = new WebSocket(planeUrl.replace(/^http/, 'ws') + request.url, { headers });
    plane.on('error', () => connection.destroy());
    plane.on('open', () => {
      if (proxy.isDown || !connection.readable) {
        plane.terminate();
        connection.destroy();
      } else sockets.handleUpgrade(request, connection, head, (runner) => join(runner, plane));
    });
  });

  await once(server.listen(0, '127.0.0.1'), 'listening');
  proxy.url = `http://127.0.0.1:${server.address().port}`;
  return proxy;
}

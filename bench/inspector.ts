import { on, once } from 'node:events';
import WebSocket from 'ws';

/** Connects to a V8 inspector, and gives a function that calls one of its methods. The process's end closes it. */
export async function openInspector(address: URL | string) {
  const socket = new WebSocket(address, { maxPayload: 0 });
  await once(socket, 'open');
  let lastId = 0;
  return async (method: string, params = {}) => {
    const id = ++lastId;
    const messages = on(socket, 'message');
    socket.send(JSON.stringify({ id, method, params }));
    for await (const [data] of messages) {
      const message = JSON.parse(data);
      if (message.id !== id) continue;
      if (message.error) throw new Error(`${method}: ${message.error.message}`);
      return message.result;
    }
  };
}

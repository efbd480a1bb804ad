import { once } from 'node:events';
import WebSocket from 'ws';
import { SOCKET_PATH } from '../../src/protocol/exchange.ts';

/** A runner that is only its side of the exchange, so that hundreds fit in one process. */
export async function connectRunner(
  { url, token },
  name: string,
  onStart = (_assignment) => {},
  profile = { slots: 1 },
) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}${SOCKET_PATH}?runner=${name}`, {
    headers: { authorization: `Bearer ${token}` },
  });
  const held = new Map();
  const replies = new Map();
  let lastId = 0;
  socket.on('message', (data) => {
    const message = JSON.parse(String(data));
    if (message.type === 'refusal') throw new Error(message.problem.detail);
    for (const { jobId, closed } of message.acks ?? []) if (closed) held.delete(jobId);
    for (const assignment of message.start ?? []) {
      if (held.has(assignment.jobId)) continue;
      held.set(assignment.jobId, { jobId: assignment.jobId, lease: assignment.lease });
      onStart(assignment);
    }
    replies.get(message.replyTo)?.(message);
    replies.delete(message.replyTo);
  });
  const send = (message) => socket.send(JSON.stringify(message));
  const exchange = (reports = []) =>
    new Promise((resolve) => {
      replies.set(++lastId, resolve);
      send({
        type: 'exchange',
        version: 1,
        id: lastId,
        runner: name,
        spoolId: name,
        profile,
        holding: [...held.values()],
        reports,
      });
    });
  await once(socket, 'open');
  await exchange();
  return { held, exchange, live: (output) => send({ type: 'live', output }), close: () => socket.terminate() };
}

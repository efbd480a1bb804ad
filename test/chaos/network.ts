// One party's way to the plane: the proxy, which loses and repeats messages, and behind it a line that delays them.
import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { startProxy } from '../e2e/proxy.ts';

/**
 * As in TCP, order holds within a connection and not between two. What was sent arrives even after its sender has
 * given up, so an old message can reach the plane after a newer one.
 */
function relay(from: Socket, onward: Socket, delayMs: () => number): void {
  let delivered: Promise<unknown> = Promise.resolve();
  const inTurn = (deliver: () => void, ms = 0) => {
    delivered = Promise.all([delivered, ms && sleep(ms)]).then(deliver);
  };
  from.on('data', (bytes) => inTurn(() => onward.write(bytes), delayMs()));
  from.on('close', () => inTurn(() => onward.end()));
  from.on('error', () => {});
}

export async function startNetwork(planeUrl: string) {
  const { hostname, port } = new URL(planeUrl);
  const line = { delayMs: () => 0 };
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ host: hostname, port: Number(port), noDelay: true });
    relay(near, far, () => line.delayMs());
    relay(far, near, () => line.delayMs());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { line, proxy: await startProxy(`http://127.0.0.1:${server.address().port}`) };
}

export type Network = Awaited<ReturnType<typeof startNetwork>>;

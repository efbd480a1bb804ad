// The plane's side of the exchange with no judgement of its own, for orders that a sound plane gives only by accident.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { Exchange } from '../../src/protocol/exchange.ts';
import { startRunner } from '../../src/runner/runner.ts';
import { recordingLog, scratchFolders } from './scratch.ts';

export async function scriptedPlane() {
  const server = createServer();
  const sockets = new WebSocketServer({ server });
  const plane = {
    url: '',
    exchanges: [],
    live: [],
    /** Merged into every reply. */
    orders: {},
    /** While set, every exchange is refused with this problem. */
    problem: undefined,
    hasSocket: false,
    pings: 0,
    push(orders) {
      for (const socket of sockets.clients) socket.send(JSON.stringify({ type: 'push', ...orders }));
    },
    reports: (jobId) => plane.exchanges.flatMap(({ reports }) => reports).filter((report) => report.jobId === jobId),
    outcomes: (jobId) => plane.reports(jobId).flatMap(({ outcome }) => outcome ?? []),
    profile: () => plane.exchanges.at(-1).profile,
  };

  function answer(message) {
    const exchange = Exchange.parse(message);
    if (plane.problem) return { type: 'refusal', replyTo: exchange.id, problem: plane.problem };
    plane.exchanges.push(exchange);
    const acks = exchange.reports.map(({ jobId, lease, chunks, outcome }) => {
      return { jobId, lease, stored: chunks.at(-1)?.seq ?? 0, closed: outcome !== undefined };
    });
    const pace = { now: Date.now(), heartbeatSeconds: 300, leaseSeconds: 3000 };
    const start = plane.orders.start?.filter(({ jobId }) => plane.outcomes(jobId).length === 0);
    return { type: 'reply', replyTo: exchange.id, version: 1, ...pace, acks, ...plane.orders, start };
  }

  server.on('request', async (request, response) => {
    const answered = answer(await json(request));
    response.writeHead(answered.problem?.status ?? 200).end(JSON.stringify(answered.problem ?? answered));
  });
  sockets.on('connection', (socket) =>
    socket.on('message', (data) => {
      if (data.toString() === 'ping') return socket.send('pong', () => plane.pings++);
      const message = JSON.parse(data.toString());
      if (message.type === 'live') return plane.live.push(...message.output);
      socket.send(JSON.stringify(answer(message)));
      plane.hasSocket = true;
    }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  plane.url = `http://127.0.0.1:${server.address().port}`;
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return plane;
}

/** A machine whose `start` runs a runner for shell jobs in this process. */
export function machineFor(plane, variables = {}) {
  const { home, app } = scratchFolders('home', 'app');
  const log = recordingLog();
  const noAgents = {
    CLAUDE_PATH: join(app, 'claude'),
    GEMINI_PATH: join(app, 'gemini'),
    CODEX_PATH: join(app, 'codex'),
  };
  const environment = { PATH: process.env.PATH, HOME: app, BIFROST_RUNNER_NAME: 'one', ...noAgents, ...variables };
  async function start() {
    plane.hasSocket = false;
    const place = { home, startFolder: app, envFile: join(app, '.env') };
    const runner = await startRunner({
      url: plane.url,
      token: 'token',
      ...place,
      environment,
      shellByDefault: true,
      log,
    });
    onTestFinished(runner.stop);
    return runner;
  }
  return { home, app, log, start };
}

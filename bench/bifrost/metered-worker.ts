// The real Worker with counters around it. GET /meter gives the counts since the last reading.
import { env } from 'cloudflare:workers';
import worker, { Coordinator as RealCoordinator } from 'built-worker';
import { meterD1, readMeter } from '../../test/worker/meter.ts';

const ZERO = { workerRequests: 0, objectRequests: 0, socketMessages: 0, awakeMs: 0 };
const totals = { ...ZERO };
let [inProgress, awakeSince] = [0, 0];

const HANDLERS = [
  'command',
  'compute',
  'flush',
  'listen',
  'wake',
  'tick',
  'fetch',
  'webSocketMessage',
  'webSocketClose',
];

// The object could hibernate whenever none of its handlers is in progress.
export class Coordinator extends RealCoordinator {}
for (const name of HANDLERS.filter((name) => name in RealCoordinator.prototype)) {
  Coordinator.prototype[name] = async function (...args) {
    totals[name === 'webSocketMessage' ? 'socketMessages' : 'objectRequests'] += 1;
    if (inProgress++ === 0) awakeSince = Date.now();
    try {
      return await RealCoordinator.prototype[name].apply(this, args);
    } finally {
      // The clock counts whole milliseconds, so each waking is rounded up.
      if (--inProgress === 0) totals.awakeMs += Date.now() - awakeSince + 1;
    }
  };
}

export default {
  async fetch(request, ...rest) {
    const { pathname } = new URL(request.url);
    if (pathname === '/meter') {
      meterD1(env.DB);
      const reading = { ...totals, ...readMeter() };
      Object.assign(totals, ZERO);
      const storedBytes = (await env.DB.prepare('SELECT 1').run()).meta.size_after;
      readMeter();
      return Response.json({ ...reading, storedBytes });
    }
    totals.workerRequests += 1;
    return pathname === '/cron' ? worker.scheduled({}, env).then(() => new Response()) : worker.fetch(request, ...rest);
  },
};

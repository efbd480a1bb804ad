// The real Worker with counters around it. GET /meter gives the counts since the last reading.
import { env } from 'cloudflare:workers';
import worker, { Coordinator as RealCoordinator } from '../../src/worker/index.ts';
import { meterD1, readMeter } from '../../test/worker/meter.ts';

const ZERO = { workerRequests: 0, objectRequests: 0, socketMessages: 0, awakeMs: 0 };
const totals = { ...ZERO };
let [inProgress, awakeSince] = [0, 0];

// The object could hibernate whenever none of its handlers is in progress.
export class Coordinator extends RealCoordinator {}
for (const name of ['command', 'flush', 'tick', 'fetch', 'webSocketMessage']) {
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
  fetch(request, ...rest) {
    const { pathname } = new URL(request.url);
    if (pathname === '/meter') {
      meterD1(env.DB);
      const reading = { ...totals, ...readMeter() };
      Object.assign(totals, ZERO);
      return Response.json(reading);
    }
    totals.workerRequests += 1;
    return pathname === '/cron' ? worker.scheduled({}, env).then(() => new Response()) : worker.fetch(request, ...rest);
  },
};

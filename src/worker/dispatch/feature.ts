import { afterEachCommit } from '../engine/duty.ts';
import type { Feature } from '../engine/feature.ts';
import { dispatchJobs, failUnrunnable } from './dispatch.ts';
import { exchange } from './exchange.ts';
import { pushOrders } from './orders.ts';
import { patchJob } from './patch.ts';
import { internalRoutes } from './routes.ts';
import { receive } from './socket.ts';

export default {
  routes: internalRoutes,
  commands: { exchange, patchJob },
  duties: [failUnrunnable, dispatchJobs, afterEachCommit('send orders to runners', pushOrders)],
  onSocketMessage: receive,
} satisfies Feature;

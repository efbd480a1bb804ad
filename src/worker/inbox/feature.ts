import * as shapes from '../../protocol/inbox.ts';
import type { Feature } from '../engine/feature.ts';
import { dismiss, failureItems } from './failures.ts';
import { inboxRoutes } from './routes.ts';

export default {
  routes: inboxRoutes,
  shapes: [shapes],
  commands: { dismiss },
  inbox: failureItems,
} satisfies Feature;

import * as notificationShapes from '../../protocol/notification.ts';
import { setupTable } from '../db/tables.ts';
import type { Feature } from '../engine/feature.ts';
import { changeTarget, createTarget, removeTarget, targetsInMemory } from './commands.ts';
import { deliver } from './deliveries.ts';
import { fillOutbox } from './outbox.ts';
import { notificationRoutes } from './routes.ts';
import { outbox, targets } from './schema.ts';

export default {
  routes: notificationRoutes,
  shapes: [notificationShapes],
  tables: [targets, outbox].map(setupTable),
  commands: { createTarget, changeTarget, removeTarget },
  duties: [deliver, fillOutbox],
  live: [targetsInMemory],
} satisfies Feature;

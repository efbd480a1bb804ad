import * as sessionLoopShapes from '../../protocol/session-loop.ts';
import { setupTable } from '../db/tables.ts';
import type { Feature } from '../engine/feature.ts';
import { loopRoutes } from './routes.ts';
import { loops } from './schema.ts';

export default {
  routes: loopRoutes,
  shapes: [sessionLoopShapes],
  tables: [setupTable(loops)],
} satisfies Feature;

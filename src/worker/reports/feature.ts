import * as overviewShapes from '../../protocol/overview.ts';
import * as reportShapes from '../../protocol/report.ts';
import type { Feature } from '../engine/feature.ts';
import { healthRoute } from './health.ts';
import { metricsRoutes } from './metrics.ts';
import { overviewRoutes } from './overview.ts';
import { reportRoutes } from './report.ts';

export default {
  routes: [...overviewRoutes, ...reportRoutes, ...metricsRoutes, healthRoute],
  shapes: [overviewShapes, reportShapes],
} satisfies Feature;

import { z } from 'zod';
import { ROLES } from '../../protocol/token.ts';
import { openApiDocument } from '../http/openapi.ts';
import { type Route, route } from '../http/route.ts';
import { archiveRoutes } from './archive.ts';
import { healthRoute } from './health.ts';
import { internalRoutes } from './internal.ts';
import { jobActionRoutes } from './job-actions.ts';
import { jobViewRoutes } from './job-views.ts';
import { jobRoutes } from './jobs.ts';
import { loopRoutes } from './loops.ts';
import { metricsRoutes } from './metrics.ts';
import { notificationRoutes } from './notifications.ts';
import { overviewRoutes } from './overview.ts';
import { reportRoutes } from './report.ts';
import { runnerRoutes } from './runners.ts';
import { runRoutes } from './runs.ts';
import { scheduleRoutes } from './schedules.ts';
import { sessionRoutes } from './sessions.ts';
import { settingsRoutes } from './settings.ts';
import { tokenRoutes } from './tokens.ts';
import { usageRoute } from './usage.ts';

export const ROUTES: Route[] = [
  ...jobRoutes,
  ...jobActionRoutes,
  ...jobViewRoutes,
  ...runnerRoutes,
  ...tokenRoutes,
  ...settingsRoutes,
  ...runRoutes,
  ...scheduleRoutes,
  ...notificationRoutes,
  ...sessionRoutes,
  ...overviewRoutes,
  ...loopRoutes,
  ...reportRoutes,
  ...archiveRoutes,
  ...metricsRoutes,
  ...internalRoutes,
  usageRoute,
  healthRoute,
  route(
    { method: 'get', paths: ['/api/openapi.json'], summary: 'This document', roles: ROLES, result: z.looseObject({}) },
    async () => Response.json(openApiDocument(ROUTES)),
  ),
];

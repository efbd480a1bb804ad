import { z } from 'zod';
import { ROLES } from '../../protocol/token.ts';
import { archiveRoutes } from '../archive/routes.ts';
import { sessionRoutes } from '../auth/sign-in-routes.ts';
import { tokenRoutes } from '../auth/token-routes.ts';
import { internalRoutes } from '../dispatch/routes.ts';
import { runnerRoutes } from '../fleet/routes.ts';
import { jobActionRoutes, jobRoutes } from '../jobs/routes.ts';
import { jobViewRoutes } from '../jobs/view-routes.ts';
import { loopRoutes } from '../loops/routes.ts';
import { notificationRoutes } from '../notifications/routes.ts';
import { healthRoute } from '../reports/health.ts';
import { metricsRoutes } from '../reports/metrics.ts';
import { overviewRoutes } from '../reports/overview.ts';
import { reportRoutes } from '../reports/report.ts';
import { runRoutes } from '../runs/routes.ts';
import { scheduleRoutes } from '../schedules/routes.ts';
import { settingsRoutes } from '../settings/routes.ts';
import { usageRoute } from '../usage/routes.ts';
import { openApiDocument } from './openapi.ts';
import { type Route, route } from './route.ts';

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

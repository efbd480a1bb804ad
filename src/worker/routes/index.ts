import { z } from 'zod';
import { ROLES } from '../../protocol/token.ts';
import { openApiDocument } from '../http/openapi.ts';
import { type Route, route } from '../http/route.ts';
import { healthRoute } from './health.ts';
import { internalRoutes } from './internal.ts';
import { jobActionRoutes } from './job-actions.ts';
import { jobViewRoutes } from './job-views.ts';
import { jobRoutes } from './jobs.ts';
import { runnerRoutes } from './runners.ts';
import { settingsRoutes } from './settings.ts';
import { tokenRoutes } from './tokens.ts';

export const ROUTES: Route[] = [
  ...jobRoutes,
  ...jobActionRoutes,
  ...jobViewRoutes,
  ...runnerRoutes,
  ...tokenRoutes,
  ...settingsRoutes,
  ...internalRoutes,
  healthRoute,
  route(
    { method: 'get', paths: ['/api/openapi.json'], summary: 'This document', roles: ROLES, result: z.looseObject({}) },
    async () => Response.json(openApiDocument(ROUTES)),
  ),
];

import { Hono } from 'hono';
import { z } from 'zod';
import { quoted } from '../../protocol/fields.ts';
import { problem } from '../../protocol/problem.ts';
import { ROLES } from '../../protocol/token.ts';
import { adminToken } from '../auth/identify.ts';
import type { Feature } from '../engine/feature.ts';
import type { Env } from '../env.ts';
import { diagnose } from '../failure.ts';
import { dashboardFile } from './dashboard-files.ts';
import { openApiDocument } from './openapi.ts';
import { inReader } from './reader.ts';
import { type Route, route } from './route.ts';

const readDocument = inReader('openapi', ({ features }) => describeApi(features));

/** Every route of the plane. */
export const routesOf = (features: readonly Feature[]): Route[] => [
  ...features.flatMap(({ routes = [] }) => routes),
  route(
    { method: 'get', paths: ['/api/openapi.json'], summary: 'This document', roles: ROLES, result: z.looseObject({}) },
    (context) => readDocument(context),
  ),
];

export const describeApi = (features: readonly Feature[]): object =>
  openApiDocument(
    routesOf(features),
    features.flatMap(({ shapes = [] }) => shapes),
  );

export function createApp(features: readonly Feature[]) {
  const app = new Hono<{ Bindings: Env & { ASSETS?: Fetcher } }>({ strict: false });

  app.use(async (context, next) => {
    adminToken(context.env);
    await next();
    if (context.res.status === 101) return;
    // Set in place, since `context.header` would copy the response and turn its body into a stream.
    const { headers } = context.res;
    // Logs and prompts are users' and agents' text, which no browser may take for a page.
    headers.set('x-content-type-options', 'nosniff');
    if (!headers.has('cache-control')) headers.set('cache-control', 'no-store');
  });

  const byPath = Map.groupBy(
    routesOf(features).flatMap((route) =>
      route.spec.paths.map((path) => ({ path: path.replace(/\{(\w+)\}/g, ':$1'), route })),
    ),
    ({ path }) => path,
  );
  for (const [path, entries] of byPath) {
    for (const { route } of entries) {
      app.on(route.spec.method, path, (context) =>
        route.serve(context.req.raw, context.env, context.req.param(), features),
      );
    }
    const allow = entries.map(({ route }) => route.spec.method.toUpperCase()).join(', ');
    app.all(path, (context) => {
      context.header('allow', allow);
      throw problem('method_not_allowed', `This path takes ${allow}, not ${context.req.method}.`);
    });
  }

  app.notFound(async (context) => {
    const file = context.env.ASSETS && (await dashboardFile(context.req.raw, context.env.ASSETS));
    // The headers of a fetched response cannot be changed.
    if (file) return new Response(file.body, file);
    throw problem('not_found', `There is no route ${quoted(context.req.path)}. /api/openapi.json lists them.`);
  });

  app.onError(async (error, context) => {
    const { document } = await diagnose(error, context.env.DB);
    if (document.status === 401) context.header('www-authenticate', 'Bearer');
    if (document.code === 'unavailable') context.header('retry-after', '1');
    return context.body(JSON.stringify(document), document.status as 400, {
      'content-type': 'application/problem+json',
    });
  });
  return app;
}

import { OpenAPIHono, type RouteConfig } from '@hono/zod-openapi';
import { z } from 'zod';
import { VERSION } from '../../protocol/version.ts';
import type { Route } from './route.ts';

const ProblemSchema = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.string(),
    detail: z.string(),
    errors: z.array(z.object({ field: z.string(), message: z.string() })).optional(),
  })
  .meta({ id: 'Problem' });

function describe({ spec }: Route, path: string): RouteConfig {
  const { method, summary, roles, query, body, result, idempotent, statuses = [200] } = spec;
  const content =
    typeof result === 'string' ? { [result]: { schema: z.string() } } : { 'application/json': { schema: result } };
  const params = Array.from(path.matchAll(/\{(\w+)\}/g), ([, name]) => [name, z.string()]);
  return {
    method,
    path,
    summary,
    description: roles === 'anyone' ? 'Needs no token.' : `Roles: ${roles.join(', ')}.`,
    security: roles === 'anyone' ? [] : [{ token: [] }],
    request: {
      params: z.object(Object.fromEntries(params)),
      query: query && z.object(query),
      headers: idempotent && z.object({ 'Idempotency-Key': z.string().optional() }),
      body: body && { content: { 'application/json': { schema: body } } },
    },
    responses: {
      ...Object.fromEntries(statuses.map((status) => [status, { description: summary, content }])),
      default: { description: 'A refusal', content: { 'application/problem+json': { schema: ProblemSchema } } },
    },
  };
}

export function openApiDocument(routes: Route[]): object {
  const app = new OpenAPIHono();
  app.openAPIRegistry.registerComponent('securitySchemes', 'token', { type: 'http', scheme: 'bearer' });
  for (const route of routes.filter(({ spec }) => !spec.internal)) {
    for (const path of route.spec.paths) app.openAPIRegistry.registerPath(describe(route, path));
  }
  return app.getOpenAPI31Document({ openapi: '3.1.0', info: { title: 'Bifrost', version: VERSION } });
}

import { Hono } from 'hono';
import { quoted } from '../../protocol/fields.ts';
import { problem } from '../../protocol/problem.ts';
import { adminToken } from '../auth/identify.ts';
import type { Env } from '../env.ts';
import { asProblem } from '../failure.ts';
import { dashboardFile } from './dashboard-files.ts';
import { ROUTES } from './routes.ts';

export const app = new Hono<{ Bindings: Env & { ASSETS?: Fetcher } }>({ strict: false });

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
  ROUTES.flatMap((route) => route.spec.paths.map((path) => ({ path: path.replace(/\{(\w+)\}/g, ':$1'), route }))),
  ({ path }) => path,
);
for (const [path, entries] of byPath) {
  for (const { route } of entries) {
    app.on(route.spec.method, path, (context) => route.serve(context.req.raw, context.env, context.req.param()));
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

app.onError((error, context) => {
  const { document } = asProblem(error);
  if (document.status === 401) context.header('www-authenticate', 'Bearer');
  if (document.code === 'unavailable') context.header('retry-after', '1');
  return context.body(JSON.stringify(document), document.status as 400, { 'content-type': 'application/problem+json' });
});

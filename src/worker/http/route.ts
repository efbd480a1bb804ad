// A route is declared once. Its checks, its handler's types and its entry in the OpenAPI document all come from that.
import type { z } from 'zod';
import { canonicalJson } from '../../protocol/canonical-json.ts';
import { fields } from '../../protocol/fields.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { problem } from '../../protocol/problem.ts';
import type { Role } from '../../protocol/token.ts';
import type { Caller } from '../auth/caller.ts';
import { authenticate } from '../auth/identify.ts';
import { type Database, openDatabase } from '../db/database.ts';
import { type CoordinatorStub, coordinatorOf } from '../engine/stub.ts';
import type { Env } from '../env.ts';
import type { Idempotency } from '../jobs/idempotency.ts';
import { sha256 } from '../secrets.ts';
import { parseJson, queryOf, readBody, validate } from './input.ts';

const MAX_KEY_CHARS = 255;

export interface RouteSpec<Query extends z.ZodRawShape, Body extends z.ZodType, Result extends z.ZodType> {
  method: 'get' | 'post' | 'patch' | 'delete';
  /** With `{name}` for a parameter. Further paths are aliases. */
  paths: string[];
  summary: string;
  roles: readonly Role[] | 'anyone';
  query?: Query;
  body?: Body;
  maxBodyBytes?: number;
  /** It honours `Idempotency-Key`. */
  idempotent?: true;
  /** The first is the usual one. A handler returns a Response for another. */
  statuses?: [number, ...number[]];
  result: Result | 'text/plain' | 'text/event-stream';
  /** It is left out of the OpenAPI document. */
  internal?: true;
}

export interface RouteContext<Query = unknown, Body = unknown> {
  request: Request;
  env: Env;
  db: Database;
  coordinator: CoordinatorStub;
  caller: Caller;
  param(name: string): string;
  query: Query;
  /** The body, checked against the route's schema. */
  body(): Body;
  /** The body unchecked, for a route that takes several kinds. */
  json: unknown;
  idempotency(): Promise<Idempotency | undefined>;
}

export interface Route {
  spec: RouteSpec<z.ZodRawShape, z.ZodType, z.ZodType>;
  serve(request: Request, env: Env, params: Record<string, string>): Promise<Response>;
}

const NOBODY: Caller = { tokenId: '', role: 'client', runner: null };

export function route<Query extends z.ZodRawShape, Body extends z.ZodType, Result extends z.ZodType>(
  spec: RouteSpec<Query, Body, Result>,
  handle: (context: RouteContext<z.output<z.ZodObject<Query>>, z.output<Body>>) => Promise<z.output<Result> | Response>,
): Route {
  const querySchema = spec.query && fields(spec.query);

  async function serve(request: Request, env: Env, params: Record<string, string>): Promise<Response> {
    const url = new URL(request.url);
    const db = openDatabase(env.DB);
    const caller = spec.roles === 'anyone' ? NOBODY : requireRole(await authenticate(request, env, db), spec.roles);
    const text = spec.body ? await readBody(request, spec.maxBodyBytes ?? LIMITS.bodyBytes) : '';
    const json = parseJson(text);
    const result = await handle({
      request,
      env,
      db,
      coordinator: coordinatorOf(env, text.length),
      caller,
      param: (name) => params[name] ?? '',
      query: (querySchema ? validate(querySchema, queryOf(url), 'The query') : {}) as z.output<z.ZodObject<Query>>,
      body: () => validate(spec.body as Body, json, 'The body'),
      json,
      idempotency: () => idempotencyOf(request, caller, [url.pathname, json]),
    });
    return result instanceof Response ? result : Response.json(result, { status: spec.statuses?.[0] });
  }

  return { spec, serve };
}

export function requireRole(caller: Caller, roles: readonly Role[]): Caller {
  if (roles.includes(caller.role)) return caller;
  throw problem(
    'forbidden',
    `A ${caller.role} token cannot do this. It takes a token with the role ${roles.join(' or ')}.`,
  );
}

/** The same JSON is the same request, however it is spaced and its fields ordered. */
async function idempotencyOf(
  request: Request,
  { tokenId }: Caller,
  content: unknown,
): Promise<Idempotency | undefined> {
  const key = request.headers.get('idempotency-key');
  if (!key) return undefined;
  if (key.length > MAX_KEY_CHARS)
    throw problem('invalid_request', `Idempotency-Key can have at most ${MAX_KEY_CHARS} characters.`);
  return { tokenId, key, bodyHash: await sha256(canonicalJson(content)) };
}

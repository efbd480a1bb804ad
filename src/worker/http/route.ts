// A route is declared once. Its checks, its handler's types and its entry in the OpenAPI document all come from that.
import type { z } from 'zod';
import { canonicalJson } from '../../protocol/canonical-json.ts';
import { fields } from '../../protocol/fields.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { problem } from '../../protocol/problem.ts';
import type { Role } from '../../protocol/token.ts';
import type { Caller } from '../auth/caller.ts';
import { answerOnceChecked } from '../auth/early-read.ts';
import { identify, needsLookup } from '../auth/identify.ts';
import { type Database, openDatabase } from '../db/database.ts';
import type { Feature } from '../engine/feature.ts';
import { type CoordinatorStub, coordinatorOf } from '../engine/stub.ts';
import type { Env } from '../env.ts';
import type { Idempotency } from '../jobs/idempotency.ts';
import { sha256 } from '../secrets.ts';
import { parseJson, queryOf, readBody, validate } from './input.ts';

const MAX_KEY_CHARS = 255;

interface RouteSpec {
  method: 'get' | 'post' | 'patch' | 'delete';
  /** With `{name}` for a parameter. Further paths are aliases. */
  paths: readonly string[];
  summary: string;
  roles: readonly Role[] | 'anyone';
  query?: z.ZodRawShape;
  body?: z.ZodType;
  /** Takes the place of the check against `body`, for a route that takes several kinds. */
  parse?(json: unknown, url: URL, caller: Caller): unknown;
  maxBodyBytes?: number;
  /** It honours `Idempotency-Key`. */
  idempotent?: true;
  /** Whether the coordinator should read its memory while the caller is looked up, which saves a round trip. */
  wakes?(url: URL): boolean;
  /** The first is the usual one. A handler returns a Response for another. */
  statuses?: readonly [number, ...number[]];
  result: z.ZodType | 'text/plain' | 'text/event-stream';
  /** It is left out of the OpenAPI document. */
  internal?: true;
}

/** What every handler has. */
export interface OpenContext {
  request: Request;
  env: Env;
  db: Database;
  features: readonly Feature[];
  coordinator: CoordinatorStub;
}

/** What the handler of a route that needs a token has. */
export interface RouteContext extends OpenContext {
  caller: Caller;
}

type NamesIn<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | NamesIn<Rest> : never;
type ParamsOf<Path, All = NamesIn<Path>> = Path extends string
  ? Record<NamesIn<Path>, string> & Partial<Record<All & string, string>>
  : never;

/** A handler has only what its route declares, and all of that has been checked. */
type ContextOf<Spec extends RouteSpec> = (Spec['roles'] extends 'anyone' ? OpenContext : RouteContext) & {
  params: ParamsOf<Spec['paths'][number]>;
} & (Spec extends { query: z.ZodRawShape } ? { query: z.output<z.ZodObject<Spec['query']>> } : unknown) &
  (Spec extends { parse(...given: never): infer Body }
    ? { body: Body }
    : Spec extends { body: z.ZodType }
      ? { body: z.output<Spec['body']> }
      : unknown) &
  (Spec extends { idempotent: true } ? { idempotency: Idempotency | undefined } : unknown);

type ResultOf<Spec extends RouteSpec> =
  Response | (Spec['result'] extends z.ZodType ? z.output<Spec['result']> : never);

export interface Route {
  spec: RouteSpec;
  serve(request: Request, env: Env, params: Record<string, string>, features: readonly Feature[]): Promise<Response>;
}

export function route<const Spec extends RouteSpec>(
  spec: Spec,
  handle: (context: ContextOf<Spec>) => Promise<ResultOf<Spec>>,
): Route {
  const querySchema = spec.query && fields(spec.query);

  const serve: Route['serve'] = async (request, env, params, features) => {
    const url = new URL(request.url);
    const db = openDatabase(env.DB);
    // If this fails, so does the command that follows, and that says why.
    if (spec.wakes?.(url) && needsLookup(request, env))
      coordinatorOf(env, features)
        .wake()
        .catch(() => {});

    async function answer(caller?: Caller): Promise<Response> {
      const text = spec.body ? await readBody(request, spec.maxBodyBytes ?? LIMITS.bodyBytes) : '';
      const json = parseJson(text);
      const context = {
        ...{ request, env, db, features, caller, params },
        coordinator: coordinatorOf(env, features, text.length, caller?.role === 'runner' ? null : caller?.name),
        query: querySchema && validate(querySchema, queryOf(url), 'The query'),
        body: spec.parse && caller ? spec.parse(json, url, caller) : spec.body && validate(spec.body, json, 'The body'),
        idempotency: spec.idempotent && caller && (await idempotencyOf(request, caller, [url.pathname, json])),
      };
      const result = await handle(context as unknown as ContextOf<Spec>);
      return result instanceof Response ? result : Response.json(result, { status: spec.statuses?.[0] });
    }

    const { roles } = spec;
    if (roles === 'anyone') return answer();
    return answerOnceChecked(
      request,
      () => identify(request, env, db),
      async (caller) => answer(requireRole(caller, roles)),
    );
  };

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

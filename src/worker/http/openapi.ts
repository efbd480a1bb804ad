import type { z } from 'zod';
import { VERSION } from '../../protocol/version.ts';
import { describeSchemas, type JsonSchema, ProblemSchema } from './openapi-schemas.ts';
import type { Route } from './route.ts';

type Spec = Route['spec'];
type Describe = (schema: z.ZodType) => JsonSchema | undefined;

const TEXT = { type: 'string' };
const STATUS_TEXTS: Record<number, string> = { 200: 'OK', 201: 'Created', 202: 'Accepted' };

const words = (path: string): string[] =>
  path
    .replace(/^\/api/, '')
    .replaceAll('{', 'by-')
    .match(/[a-z]+/gi) ?? [];

/** Such as `getRemoteJobsByIdLog`. It comes from the method and the path alone, and so is as stable as they are. */
const operationId = (method: string, path: string): string =>
  [method, ...words(path).map((word) => word.charAt(0).toUpperCase() + word.slice(1))].join('');

function parameters({ query = {}, idempotent, result }: Spec, path: string, describe: Describe) {
  const header = (name: string) => ({ name, in: 'header', required: false, schema: TEXT });
  return [
    ...Array.from(path.matchAll(/\{(\w+)\}/g), ([, name]) => ({ name, in: 'path', required: true, schema: TEXT })),
    ...Object.entries(query as Record<string, z.ZodType>).map(([name, schema]) => ({
      name,
      in: 'query',
      required: !schema.safeParse(undefined).success,
      schema: describe(schema),
    })),
    ...(idempotent ? [header('Idempotency-Key')] : []),
    ...(result === 'text/event-stream' ? [header('Last-Event-ID')] : []),
  ];
}

function operation(spec: Spec, path: string, describe: Describe) {
  const { method, paths, summary, roles, body, result, statuses = [200] } = spec;
  const json = (schema: z.ZodType, type = 'application/json') => ({ [type]: { schema: describe(schema) } });
  const content = typeof result === 'string' ? { [result]: { schema: TEXT } } : json(result);
  return {
    operationId: operationId(method, path),
    tags: [/^(?:\/api)?\/(?:remote-)?([\w-]+)/.exec(paths[0] ?? '')?.[1]],
    summary,
    description: roles === 'anyone' ? 'Needs no token.' : `Roles: ${roles.join(', ')}.`,
    security: roles === 'anyone' ? [] : [{ token: [] }],
    parameters: parameters(spec, path, describe),
    // No body counts as an empty object.
    requestBody: body && { required: !body.safeParse({}).success, content: json(body) },
    responses: {
      ...Object.fromEntries(statuses.map((status) => [status, { description: STATUS_TEXTS[status] ?? 'OK', content }])),
      default: { description: 'A refusal', content: json(ProblemSchema, 'application/problem+json') },
    },
  };
}

const schemasOf = ({ query = {}, body, result }: Spec) =>
  [...Object.values(query), body, result].filter((schema) => typeof schema === 'object') as z.ZodType[];

export function openApiDocument(routes: Route[], shapes: object[]): object {
  const specs = routes.map(({ spec }) => spec).filter(({ internal }) => !internal);
  const { described, components } = describeSchemas([ProblemSchema, ...specs.flatMap(schemasOf)], shapes);
  const paths: Record<string, Record<string, object>> = {};
  for (const spec of specs) {
    for (const path of spec.paths) {
      paths[path] = { ...paths[path], [spec.method]: operation(spec, path, (schema) => described.get(schema)) };
    }
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Bifrost', version: VERSION, license: { name: 'MIT', identifier: 'MIT' } },
    servers: [{ url: '/' }],
    paths,
    components: { schemas: components, securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  };
}

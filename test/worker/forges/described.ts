// Holds requests and answers to GitHub's own OpenAPI description.
import description from 'virtual:github';
import { dereference, validate } from '@cfworker/json-schema';

const { operations, components } = description;
const lookup = dereference({ components: { schemas: components.schemas } });

const followed = (part) =>
  part?.$ref ? part.$ref.split('/').reduce((at, key) => at[key] ?? at, { components }) : part;

const known = new WeakSet();
function faultsOf(value, schema) {
  if (!known.has(schema)) Object.assign(lookup, { ...dereference(schema), ...lookup });
  known.add(schema);
  const { errors } = validate(value, schema, '4', lookup);
  return errors.map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`);
}

const routes = operations.map((operation) => ({
  operation,
  pattern: new RegExp(`^${operation.path.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`),
}));

/** GitHub's own example of an operation's answer, or of the first entry in it. */
export function exampleOf(operationId) {
  const { responses } = operations.find((operation) => operation.operationId === operationId);
  const [example] = Object.values(followed(Object.values(responses)[0]).content['application/json'].examples);
  return [followed(example).value].flat()[0];
}

/** The operation that a request is for, its parameters, and all in it that the description does not allow. */
export function readRequest(method, { pathname, searchParams }, body) {
  const { operation, pattern } =
    routes.find((route) => route.operation.method === method.toLowerCase() && route.pattern.test(pathname)) ?? {};
  if (!operation) return { faults: ['there is no such operation'] };
  const given = { ...pattern.exec(pathname).groups, ...Object.fromEntries(searchParams) };
  const declared = (operation.parameters ?? []).map(followed);
  const params = {};
  const faults = Object.entries(given).flatMap(([name, text]) => {
    const { schema } = declared.find((parameter) => parameter.name === name) ?? {};
    params[name] = schema?.type === 'integer' ? Number(text) : decodeURIComponent(text);
    return schema ? faultsOf(params[name], schema) : `there is no parameter ${name}`;
  });
  if (body) {
    const { schema } = operation.requestBody.content['application/json'];
    const { properties } = schema.anyOf?.[0] ?? schema;
    faults.push(
      ...faultsOf(body, schema),
      ...Object.keys(body).flatMap((name) => (properties[name] ? [] : `no ${name}`)),
    );
  }
  return { operation, params, faults };
}

export function faultsOfAnswer({ responses }, status, body) {
  const described = followed(responses[status]);
  if (!described) return [`it never answers ${status}`];
  const schema = described.content?.['application/json']?.schema;
  return schema ? faultsOf(body, schema) : [];
}

export const { webhooks } = description;

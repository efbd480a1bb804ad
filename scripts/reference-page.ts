// An OpenAPI document as a page of Markdown.
import type { z } from 'zod';

type Schema = z.core.JSONSchema.JSONSchema;
type Content = Record<string, { schema: Schema }>;

interface Operation {
  tags: [string];
  summary: string;
  description: string;
  parameters: { name: string; in: string; required: boolean; schema: Schema }[];
  requestBody?: { required: boolean; content: Content };
  responses: Record<string, { content: Content }>;
}

interface Document {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
}

const INTRODUCTION = `# API reference

<!-- Made from the OpenAPI document by \`npm run docs:api\`. -->

Every plane serves this as OpenAPI 3.1 at \`/api/openapi.json\`. [The API guide](api.md) shows how the routes are used.
A refusal is a [Problem](#problem). A name that ends in \`?\` may be absent.`;

const code = (text: unknown) => `\`${text}\``;
const link = (name: string) => `[${name}](#${name.toLowerCase()})`;
const named = (name: string, isRequired: boolean | undefined) => code(isRequired ? name : `${name}?`);

function range(least: number | undefined, most: number | undefined, unit = ''): string {
  if (most === undefined) return least && !unit ? ` (from ${least})` : '';
  return ` (${least === undefined ? 'up' : least} to ${most}${unit})`;
}

const fieldsOf = ({ properties = {}, required }: Schema) =>
  Object.entries(properties).map(([name, field]) => ({
    name: named(name, required?.includes(name)),
    field: field as Schema,
  }));

function typeText(schema: Schema): string {
  const { $ref, anyOf = schema.oneOf, allOf, type, items, additionalProperties: values } = schema;
  if ($ref) return link($ref.slice($ref.lastIndexOf('/') + 1));
  if (anyOf) return anyOf.map(typeText).join(' or ');
  if (allOf) return allOf.map(typeText).join(' and ');
  if (schema.enum || 'const' in schema) return (schema.enum ?? [schema.const]).map(code).join(', ');
  if (Array.isArray(type)) return type.join(' or ');
  if (type === 'array') return `list${range(undefined, schema.maxItems)} of ${typeText((items ?? {}) as Schema)}`;
  if (type === 'string') return (schema.format ?? type) + range(undefined, schema.maxLength, ' characters');
  if (type !== 'object') return (type ?? 'anything') + range(schema.minimum, schema.maximum);
  const fields = fieldsOf(schema).map(({ name, field }) => `${name}: ${typeText(field)}`);
  if (fields.length > 0) return `{ ${fields.join('; ')} }`;
  return `map to ${typeText((values ?? {}) as Schema)}`;
}

const contentText = (content: Content = {}): string =>
  Object.entries(content)
    .map(([type, { schema }]) => (type === 'application/json' ? typeText(schema) : code(type)))
    .join(' or ');

function operationText(method: string, paths: string[], operation: Operation): string {
  const { summary, description, parameters, requestBody, responses } = operation;
  const [route, ...aliases] = paths
    .toSorted((a, b) => b.length - a.length)
    .map((path) => code(`${method.toUpperCase()} ${path}`));
  const statuses = Object.keys(responses).filter((status) => status !== 'default');
  const facts = [
    ...parameters
      .filter((parameter) => parameter.in !== 'path')
      .map(({ name, required, schema, in: place }) => `${named(name, required)} in the ${place}: ${typeText(schema)}`),
    ...(requestBody ? [`${requestBody.required ? 'Body' : 'Optional body'}: ${contentText(requestBody.content)}`] : []),
    `Answers ${statuses.join(' or ')}: ${contentText(responses[statuses[0] ?? '']?.content)}`,
  ];
  const also = aliases.length > 0 ? ` Also ${aliases.join(' and ')}.` : '';
  return `### ${route}\n\n${summary}. ${description}${also}\n\n${facts.map((fact) => `- ${fact}`).join('\n')}`;
}

function schemaText(name: string, schema: Schema): string {
  const rows = fieldsOf(schema).map(
    ({ name, field }) => `| ${name} | ${[typeText(field), field.description].filter(Boolean).join('. ')} |`,
  );
  const pattern = schema.pattern ? ` that matches ${code(schema.pattern)}` : '';
  const body = rows.length > 0 ? ['| Field | Type |', '|---|---|', ...rows].join('\n') : typeText(schema) + pattern;
  return `### ${name}\n\n${body}`;
}

export function referencePage({ paths, components }: Document): string {
  // A route's aliases share its method and its summary.
  const routes = new Map<string, { method: string; paths: string[]; operation: Operation }>();
  for (const [path, methods] of Object.entries(paths)) {
    for (const [method, operation] of Object.entries(methods)) {
      const key = `${method} ${operation.summary}`;
      routes.set(key, { method, operation, paths: [...(routes.get(key)?.paths ?? []), path] });
    }
  }
  const all = [...routes.values()];
  const tags = [...new Set(all.map(({ operation }) => operation.tags[0]))];
  const sections = tags.flatMap((tag) => [
    `## Routes: ${tag}`,
    ...all
      .filter(({ operation }) => operation.tags[0] === tag)
      .map(({ method, paths, operation }) => operationText(method, paths, operation)),
  ]);
  const schemas = Object.entries(components.schemas).map(([name, schema]) => schemaText(name, schema));
  return `${[INTRODUCTION, ...sections, '## Schemas', ...schemas].join('\n\n')}\n`;
}

// The OpenAPI document's schemas. One that a feature's `shapes` export is a component under that name.
import { z } from 'zod';
import { PROBLEMS, type ProblemDocument } from '../../protocol/problem.ts';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

const COMPONENTS = '#/components/schemas/';

export const ProblemSchema = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  code: z.string().describe(`Stable. So far one of ${Object.keys(PROBLEMS).join(', ')}.`),
  detail: z.string().describe('What happened, and what to do.'),
  errors: z.array(z.object({ field: z.string(), message: z.string() })).optional(),
}) satisfies z.ZodType<ProblemDocument>;

/** Zod states the range of a safe integer, and spells a format out as a pattern. Both only add noise. */
function simplify({ jsonSchema }: { jsonSchema: JsonSchema }): void {
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  if (jsonSchema.format) delete jsonSchema.pattern;
}

/** Gives each schema as JSON Schema, and the components that they refer to. */
export function describeSchemas(schemas: z.ZodType[], shapes: object[]) {
  const names = z.registry<z.GlobalMeta>();
  for (const [id, value] of Object.entries(Object.assign({ Problem: ProblemSchema }, ...shapes))) {
    if (value instanceof z.ZodType) names.add(value, { id });
  }
  // As input, an object leaves room for more fields, which responses may gain.
  const converted = z.toJSONSchema(z.tuple(schemas as []), {
    io: 'input',
    metadata: { get: (schema) => ({ ...z.globalRegistry.get(schema), ...names.get(schema) }) } as typeof names,
    override: simplify,
  });
  const { prefixItems, $defs }: JsonSchema = JSON.parse(JSON.stringify(converted).replaceAll('#/$defs/', COMPONENTS));
  return {
    described: new Map(schemas.map((schema, place) => [schema, prefixItems?.[place] as JsonSchema])),
    components: Object.fromEntries(Object.entries($defs ?? {}).sort(([a], [b]) => a.localeCompare(b, 'en'))),
  };
}

// The OpenAPI document's schemas. One that the protocol exports is a component under that name.
import { z } from 'zod';
import * as archive from '../../protocol/archive.ts';
import * as budget from '../../protocol/budget.ts';
import * as history from '../../protocol/history.ts';
import * as job from '../../protocol/job.ts';
import * as jobRequest from '../../protocol/job-request.ts';
import * as notification from '../../protocol/notification.ts';
import * as overview from '../../protocol/overview.ts';
import * as planeSettings from '../../protocol/plane-settings.ts';
import { PROBLEMS, type ProblemDocument } from '../../protocol/problem.ts';
import * as report from '../../protocol/report.ts';
import * as run from '../../protocol/run.ts';
import * as runJournal from '../../protocol/run-journal.ts';
import * as runner from '../../protocol/runner.ts';
import * as schedule from '../../protocol/schedule.ts';
import * as session from '../../protocol/session.ts';
import * as sessionLoop from '../../protocol/session-loop.ts';
import * as token from '../../protocol/token.ts';
import * as usageReport from '../../protocol/usage-report.ts';
import * as work from '../../protocol/work.ts';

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

const EXPORTS = {
  ...archive,
  ...budget,
  ...history,
  ...job,
  ...jobRequest,
  ...notification,
  ...overview,
  ...planeSettings,
  ...report,
  ...run,
  ...runJournal,
  ...runner,
  ...schedule,
  ...session,
  ...sessionLoop,
  ...token,
  ...usageReport,
  ...work,
  Problem: ProblemSchema,
};

/** Zod states the range of a safe integer, and spells a format out as a pattern. Both only add noise. */
function simplify({ jsonSchema }: { jsonSchema: JsonSchema }): void {
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  if (jsonSchema.format) delete jsonSchema.pattern;
}

/** Gives each schema as JSON Schema, and the components that they refer to. */
export function describeSchemas(schemas: z.ZodType[]) {
  const names = z.registry<z.GlobalMeta>();
  for (const [id, value] of Object.entries(EXPORTS)) {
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

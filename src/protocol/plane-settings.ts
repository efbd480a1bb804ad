import { z } from 'zod';
import { AgentName } from './backend-name.ts';
import { byAgentBackend } from './backends.ts';
import { Budget } from './budget.ts';
import { fields, quoted, TimeZone, wholeNumber } from './fields.ts';
import { Model } from './job-request.ts';

const span = (fallback: number, min: number, max: number) => {
  const error = ({ input }: { input?: unknown }) => `must be a number from ${min} to ${max}, not ${quoted(input)}.`;
  const isInRange = (typed: string | number) => Number(typed) >= min && Number(typed) <= max;
  return z.union([z.string(), z.number()]).refine(isInRange, { error }).transform(Number).default(fallback);
};

/** The Worker's variables, apart from `BIFROST_TOKEN`. */
export const PlaneVariables = z.object({
  BIFROST_HEARTBEAT_SECONDS: span(30, 0.1, 3600),
  BIFROST_LEASE_SECONDS: span(300, 1, 604_800),
  /** How long a silent runner keeps a job that is not portable. */
  BIFROST_LOST_SECONDS: span(43_200, 1, 31_536_000),
  /** The first wait after a limit that states no reset. Later waits double. */
  BIFROST_BACKOFF_SECONDS: span(15, 0.1, 1800),
  /** What the database can hold, which D1 does not tell. 0: as much as the disk. */
  BIFROST_DATABASE_MB: span(500, 0, 10_000_000),
  /** How often each forge is asked for news. */
  BIFROST_FORGE_SECONDS: span(60, 0.1, 86_400),
  BIFROST_BACKEND: AgentName.optional(),
});
export type PlaneVariables = z.output<typeof PlaneVariables>;

/** What an admin can change while the plane runs. */
export const settingsShape = {
  /** Unset: `BIFROST_BACKEND`, or else the first agent CLI that a runner has. */
  defaultBackend: AgentName.optional(),
  /** In place of each job type's default model. */
  models: fields(byAgentBackend(() => Model.optional())).optional(),
  /** For jobs that do not say: whether their agents may ask. Unset: no. */
  ask: z.boolean().optional(),
  /** No job starts while the queue is paused. Those that are running go on. */
  paused: z.boolean().optional(),
  /** Where a day begins and ends, for usage and its cap. Unset: UTC. */
  timeZone: TimeZone.optional(),
  /** The most that any one job may spend. */
  jobBudget: Budget.optional(),
  /** Once the day's jobs have spent this, agent jobs wait for the next day. */
  dayBudget: Budget.optional(),
  /** The share of an account's quota that is left for its owner, where the CLI reports how much is used. */
  reservePercent: wholeNumber(1, 99).optional(),
  /** How long the log and the diff of a final job are kept. Unset: 30. 0: for ever. */
  logDays: wholeNumber(0, 36_500).optional(),
  /** How long the record and history of a final job or run are kept. Unset or 0: for ever. */
  recordDays: wholeNumber(0, 36_500).optional(),
};
export const Settings = fields(settingsShape);
export type Settings = z.output<typeof Settings>;

const { models, jobBudget, dayBudget } = settingsShape;
const parts = Object.entries({ models, jobBudget, dayBudget }).flatMap(([name, setting]) =>
  Object.entries<z.ZodType>(setting.unwrap().out.shape).map(([part, schema]) => [`${name}.${part}`, schema] as const),
);

/** Replaces each setting that it names, or a part of one such as `dayBudget.costUsd`. Null clears it. */
export const SettingsChange = fields(
  Object.fromEntries([...Object.entries(settingsShape), ...parts].map(([name, schema]) => [name, schema.nullable()])),
);
export type SettingsChange = { [Name in keyof Settings]?: Settings[Name] | null } & {
  [part: `${string}.${string}`]: unknown;
};

import { z } from 'zod';
import { AGENT_BACKENDS } from './backends.ts';
import { fields, oneOf, quoted } from './fields.ts';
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
  BIFROST_BACKEND: oneOf(AGENT_BACKENDS).optional(),
});
export type PlaneVariables = z.output<typeof PlaneVariables>;

/** What an admin can change while the plane runs. A PATCH replaces the fields that it has, and null clears one. */
export const settingsShape = {
  /** Unset: `BIFROST_BACKEND`, or else the first of claude, gemini and codex that a runner has. */
  defaultBackend: oneOf(AGENT_BACKENDS).optional(),
  /** In place of each job type's default model. */
  models: fields({ claude: Model.optional(), gemini: Model.optional(), codex: Model.optional() }).optional(),
};
export const Settings = fields(settingsShape);
export type Settings = z.output<typeof Settings>;

import { AGENT_BACKENDS, type Backend } from '../../protocol/backends.ts';
import { JOB_TYPES } from '../../protocol/job-types.ts';

/** The job types' default models, to suggest in a field that takes any. */
export const usualModels = (backends: readonly Backend[] = AGENT_BACKENDS): string[] =>
  backends.flatMap((backend) => Object.values(JOB_TYPES).flatMap(({ models }) => models[backend] ?? []));

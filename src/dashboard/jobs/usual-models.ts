import { AGENT_BACKENDS, AGENT_CLIS, type Backend } from '../../protocol/backends.ts';

/** The job types' default models, to suggest in a field that takes any. */
export const usualModels = (backends: readonly Backend[] = AGENT_BACKENDS): string[] =>
  backends.flatMap((backend) => (backend === 'shell' ? [] : Object.values(AGENT_CLIS[backend].models)));

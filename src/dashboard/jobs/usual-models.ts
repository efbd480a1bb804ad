import { AGENT_BACKENDS, AGENT_CLIS, type Backend, isAgentCli } from '../../protocol/backends.ts';

/** The job types' default models, to suggest in a field that takes any. */
export const usualModels = (backends: readonly Backend[] = AGENT_BACKENDS): string[] =>
  backends.flatMap((backend) => (isAgentCli(backend) ? Object.values(AGENT_CLIS[backend].models) : []));

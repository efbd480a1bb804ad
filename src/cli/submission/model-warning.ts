import { AGENT_CLIS, type Backend, backendOfModel, isAgentCli } from '../../protocol/backends.ts';
import type { Payload } from '../../protocol/job-request.ts';

interface Asked {
  backend?: Backend;
  model?: string | null;
}

/** Only a warning, since a CLI that is pointed at a gateway may well know another maker's model. */
export function modelWarning({ backend, model }: Asked, fix: (own: Backend) => string): string[] {
  const own = model ? backendOfModel(model) : undefined;
  // An added agent may have any maker's models.
  if (!own || own === backend || (backend !== undefined && !isAgentCli(backend))) return [];
  const goesTo = backend ? AGENT_CLIS[backend].title : 'the default backend';
  return [`${model} is a model of ${AGENT_CLIS[own].title}, but goes to ${goesTo}. You may want ${fix(own)}.`];
}

/** Of a job's own model, and of those that it falls back on. */
export const modelWarnings = ({
  payload,
  backend = payload.backend,
  model = payload.model,
}: Asked & { payload: Payload }) => [
  ...modelWarning({ backend, model }, (own) => `--backend ${own}`),
  ...(payload.fallback ?? []).flatMap((each) => modelWarning(each, (own) => `--fallback ${own}:${each.model}`)),
];

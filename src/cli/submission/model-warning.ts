import { AGENT_CLIS, type Backend, backendOfModel } from '../../protocol/backends.ts';

/** Only a warning, since a CLI that is pointed at a gateway may well know another maker's model. */
export function modelWarning({ backend, model }: { backend?: Backend; model?: string | null }): string[] {
  const own = model ? backendOfModel(model) : undefined;
  if (!own || own === backend || backend === 'shell') return [];
  const goesTo = backend ? AGENT_CLIS[backend].title : 'the default backend';
  return [`${model} is a model of ${AGENT_CLIS[own].title}, but goes to ${goesTo}. You may want --backend ${own}.`];
}

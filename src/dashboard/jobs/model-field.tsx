import { AGENT_CLIS, type Backend, backendOfModel, isAgentCli } from '../../protocol/backends.ts';
import { TextField } from '../ui/field.tsx';
import { useForm } from '../ui/form.tsx';
import { usualModels } from './usual-models.ts';

interface Props {
  name: string;
  placeholder: string;
  /** The name of the field that chooses the backend. */
  backendField: string;
  /** The backend while that field is blank. */
  otherwise: Backend;
}

export function ModelField({ backendField, otherwise, ...field }: Props) {
  const { shown } = useForm();
  const backend = (shown[backendField] || otherwise) as Backend;
  const own = backendOfModel(shown[field.name]?.trim() ?? '');
  const isShell = backend === 'shell';
  const hint =
    isAgentCli(backend) &&
    own &&
    own !== backend &&
    `That is a model of ${AGENT_CLIS[own].title}. You may want the backend ${own}.`;
  return <TextField {...field} label="Model" disabled={isShell} hint={hint} suggestions={usualModels([backend])} />;
}

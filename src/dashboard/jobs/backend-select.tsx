import { AGENT_BACKENDS, addedAgentsOf } from '../../protocol/backends.ts';
import { useRunners } from '../plane/use-runners.ts';
import { Select } from '../ui/field.tsx';

interface Props {
  name: string;
  label?: string;
  blank: string;
  withShell?: boolean;
}

/** The built-in agents, and those that some runner has added. */
export function BackendSelect({ name, label = 'Backend', blank, withShell }: Props) {
  const added = addedAgentsOf(useRunners().data ?? []);
  const options = [...AGENT_BACKENDS, ...added, ...(withShell ? ['shell'] : [])];
  return <Select name={name} label={label} blank={blank} options={options} />;
}

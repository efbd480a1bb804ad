// Whether the agent may ask, and whether it is confined. A new job has both, wherever its runner can.
import { fleetWarnings, type Wanted } from '../../protocol/fleet-warnings.ts';
import type { Runner } from '../../protocol/runner.ts';
import { useRunners } from '../plane/use-runners.ts';
import { Advice } from '../ui/advice.tsx';
import { Checkbox } from '../ui/field.tsx';
import { useForm } from '../ui/form.tsx';
import { list, placeNamed } from './job-input.ts';

/** Those that could take the job as it stands, and of them those that are online. A step that leaves none is skipped. */
function likelyRunners(job: Wanted, fleet: Runner[]): Runner[] {
  const orAll = (some: Runner[], all: Runner[]) => (some.length > 0 ? some : all);
  const fitting = orAll(
    fleet.filter((runner) => fleetWarnings(job, [runner]).length === 0),
    fleet,
  );
  return orAll(
    fitting.filter(({ online }) => online),
    fitting,
  );
}

const hasSandbox = ({ capabilities }: Runner) => capabilities?.includes('sandbox');

export function sandboxHint(runners: Runner[]): string {
  const able = runners.filter(hasSandbox);
  if (able.length === 0) {
    const lacking = runners.find(({ lacks }) => lacks?.sandbox);
    const reason = lacking ? ` On ${lacking.name}: ${lacking.lacks?.sandbox}` : '';
    return `With this, a job would wait for a runner that has one.${reason}`;
  }
  if (runners.every(({ sandbox }) => sandbox === 'always')) return 'Its runner confines every job.';
  return 'It can change nothing outside its folder, and reach only the hosts that its runner allows.';
}

export function OversightFields({ prefix, isNew }: { prefix: string; isNew: boolean }) {
  const { shown } = useForm();
  const of = (name: string) => shown[prefix + name]?.trim() || undefined;
  const payload = { backend: of('payload.backend'), project: of('payload.project'), ...placeNamed(of('payload.cwd')) };
  const job = { type: of('type') ?? 'session', payload, runner: of('runner'), labels: list(of('labels') ?? '') };
  const runners = likelyRunners(job as Wanted, useRunners().data ?? []);
  const canAsk = runners.length === 0 || runners.some(({ capabilities }) => capabilities?.includes('ask') ?? true);
  return (
    <>
      {payload.backend !== 'shell' && (
        <Checkbox
          name={`${prefix}payload.ask`}
          label="Let the agent ask me"
          hint={canAsk ? 'Its questions and requests come to the inbox.' : 'Its runner needs an upgrade for this.'}
          byDefault={isNew ? canAsk : undefined}
        />
      )}
      <Checkbox
        name={`${prefix}payload.sandbox`}
        label="Run in a sandbox"
        hint={<Advice text={sandboxHint(runners)} />}
        byDefault={isNew ? runners.some(hasSandbox) : undefined}
      />
    </>
  );
}

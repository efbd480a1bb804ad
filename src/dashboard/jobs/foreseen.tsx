import { fleetWarnings } from '../../protocol/fleet-warnings.ts';
import type { Job } from '../../protocol/job.ts';
import { useRunners } from '../plane/use-runners.ts';
import { Advice } from '../ui/advice.tsx';

/** What will hold a scheduled job up once its time has come. */
export function Foreseen({ job }: { job: Job }) {
  const runners = useRunners().data;
  const [warning] = runners ? fleetWarnings(job, runners) : [];
  return (
    warning && (
      <span className="toned" data-tone="warn">
        <Advice text={warning} />
      </span>
    )
  );
}

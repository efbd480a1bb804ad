import type { Job } from '../../protocol/job.ts';
import { AllowAndGoOn, canBeAllowed, DeniedCommands } from '../talk/denied.tsx';
import { Card } from '../ui/card.tsx';

export function Denial({ job }: { job: Job }) {
  const { id, denied, successorId } = job;
  if (!denied || !canBeAllowed(job) || successorId) return null;
  return (
    <Card title="It was denied this">
      <DeniedCommands commands={denied} />
      <div className="cluster decisions">
        <AllowAndGoOn jobId={id} commands={denied} />
      </div>
    </Card>
  );
}

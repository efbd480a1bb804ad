import './approvals.css';
import { Check, Hand, X } from 'lucide-react';
import { Link } from 'wouter';
import type { RunDetail, Task } from '../../protocol/runs/api.ts';
import { client } from '../plane/client.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { Ago } from '../ui/time.tsx';

function Approval({ run: { runId, processId }, step }: { run: RunDetail; step: Task }) {
  const answer = (status: 'ok' | 'error') => () => client.runs.post(runId, step.effectId, { status });
  return (
    <div className="notice approval" data-tone="warn">
      <Hand className="toned" />
      <div className="lines">
        <strong>{step.title}</strong>
        <p className="muted">
          <Link href={`/runs/${runId}?step=${step.effectId}`}>{processId}</Link> asked <Ago at={step.requestedAt} />
        </p>
      </div>
      <div className="cluster">
        <ActionButton icon={X} action={answer('error')}>
          Reject
        </ActionButton>
        <ActionButton look="primary" icon={Check} action={answer('ok')}>
          Approve
        </ActionButton>
      </div>
    </div>
  );
}

export const Approvals = ({ run }: { run: RunDetail }) =>
  run.waitingOn.map((step) => step.kind === 'breakpoint' && <Approval key={step.effectId} run={run} step={step} />);

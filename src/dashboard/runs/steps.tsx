import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { Link } from 'wouter';
import type { RunDetail, Task } from '../../protocol/run.ts';
import { client } from '../plane/client.ts';
import { type State, StateIcon, toneOf } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Card } from '../ui/card.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { type Lane, Timeline } from '../ui/timeline.tsx';

const SHOWN_STEPS = 50;

export function stateOfStep({ status, kind, jobId }: Task): State {
  if (status !== 'pending') return status;
  return kind === 'breakpoint' ? 'waiting' : jobId ? 'running' : 'scheduled';
}

function laneOf(step: Task, runId: string, isChosen: boolean): Lane {
  const { effectId: key, requestedAt: start, resolvedAt: end } = step;
  const state = stateOfStep(step);
  const href = `/runs/${runId}?step=${key}`;
  const label = `${step.title} (${state})`;
  const name = (
    <>
      <StateIcon state={state} />
      <Link href={href} replace className={isChosen ? 'one-line' : 'plain-link one-line'} title={label}>
        {step.key}
      </Link>
    </>
  );
  return { key, name, bars: [{ key, start, end, tone: toneOf(state), label, href }] };
}

export function Steps({ run: { runId, createdAt, completedAt }, chosen }: { run: RunDetail; chosen: string | null }) {
  const [shown, setShown] = useState(SHOWN_STEPS);
  const query = useQuery({ queryKey: ['runs', 'steps', runId], queryFn: () => client.runs.tasks(runId) });
  return (
    <Card title="Steps" aside={<span className="muted">Choose one for its logs</span>}>
      <Loaded query={query}>
        {(steps) => {
          if (steps.length === 0)
            return <Empty title="No steps yet">They show here as the process asks for them.</Empty>;
          const lanes = steps.slice(-shown).map((step) => laneOf(step, runId, step.effectId === chosen));
          return (
            <>
              {steps.length > shown && <Button onClick={() => setShown(shown * 4)}>Earlier steps</Button>}
              <Timeline lanes={lanes} from={steps.at(-shown)?.requestedAt ?? createdAt} to={completedAt} />
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}

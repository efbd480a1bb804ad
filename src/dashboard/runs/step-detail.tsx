import { useQuery } from '@tanstack/react-query';
import { Link } from 'wouter';
import type { TaskDetail } from '../../protocol/run.ts';
import { client } from '../plane/client.ts';
import { Badge } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { Excerpt } from '../ui/excerpt.tsx';
import { Facts } from '../ui/facts.tsx';
import { inWords } from '../ui/format.ts';
import { Loaded } from '../ui/states.tsx';
import { Countdown } from '../ui/time.tsx';
import { stateOfStep } from './steps.tsx';

const excerpt = (value: unknown) => value != null && value !== '' && <Excerpt value={value} />;

const reveal = (element: HTMLElement | null) => void element?.scrollIntoView({ block: 'nearest' });

function Step({ step }: { step: TaskDetail }) {
  const aside = (
    <>
      <Badge state={stateOfStep(step)} />
      {step.jobId && <Link href={`/remote/${step.jobId}`}>Open the job</Link>}
    </>
  );
  return (
    <div ref={reveal}>
      <Card title={`Step ${step.key}`} aside={aside}>
        <Facts
          facts={{
            [inWords(step.kind)]: step.title,
            Wakes: step.wakeAt && <Countdown to={step.wakeAt} />,
            Error: step.error,
            Result: excerpt(step.result?.value),
            Output: excerpt(step.stdout),
            Stderr: excerpt(step.stderr),
            Inputs: excerpt(step.inputs),
          }}
        />
      </Card>
    </div>
  );
}

export function StepDetail({ runId, effectId }: { runId: string; effectId: string }) {
  const query = useQuery({
    queryKey: ['runs', 'step', runId, effectId],
    queryFn: () => client.runs.task(runId, effectId),
  });
  return <Loaded query={query}>{(step) => <Step key={step.effectId} step={step} />}</Loaded>;
}

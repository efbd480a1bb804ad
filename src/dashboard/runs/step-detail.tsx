import { useQuery } from '@tanstack/react-query';
import { Link } from 'wouter';
import type { TaskDetail } from '../../protocol/runs/api.ts';
import { shortId } from '../../protocol/text.ts';
import { Transcript } from '../job/transcript.tsx';
import { client } from '../plane/client.ts';
import { Advice } from '../ui/advice.tsx';
import { Badge } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { Excerpt } from '../ui/excerpt.tsx';
import { Facts } from '../ui/facts.tsx';
import { dayAndTime, inWords } from '../ui/format.ts';
import { Loaded } from '../ui/states.tsx';
import { stateOfStep } from './run-state.ts';

const excerpt = (value: unknown) => value != null && value !== '' && <Excerpt value={value} />;

const advice = (text?: string | null) =>
  text && (
    <p className="lines">
      <Advice text={text} />
    </p>
  );

const reveal = (element: HTMLElement | null) => void element?.scrollIntoView({ block: 'nearest' });

function earlierAttempts({ attempts = [] }: TaskDetail) {
  return attempts.slice(0, -1).map(({ jobId, error, requestedAt }, place) => [
    `Attempt ${place + 1}`,
    <div key={place}>
      {dayAndTime(requestedAt)} {jobId && <Link href={`/remote/${jobId}`}>job {shortId(jobId)}</Link>}
      {advice(error)}
    </div>,
  ]);
}

function Step({ step }: { step: TaskDetail }) {
  const { kind, job, why } = step;
  const aside = (
    <>
      <Badge state={stateOfStep(step)} />
      {job && <Link href={`/remote/${job.id}`}>Open the job</Link>}
    </>
  );
  return (
    <>
      <div ref={reveal}>
        <Card title={`Step ${step.key}`} aside={aside}>
          <Facts
            facts={{
              [inWords(kind)]: advice(step.title),
              Why: advice([why?.summary, why?.fix].filter(Boolean).join('\n')),
              Error: advice(step.error),
              ...Object.fromEntries(earlierAttempts(step)),
              Result: excerpt(step.result?.value),
              Output: !job && excerpt(step.stdout),
              Stderr: !job && excerpt(step.stderr),
              Inputs: excerpt(step.inputs),
            }}
          />
        </Card>
      </div>
      {job && <Transcript key={job.id} job={job} />}
    </>
  );
}

export function StepDetail({ runId, effectId }: { runId: string; effectId: string }) {
  const query = useQuery({
    queryKey: ['run', runId, 'step', effectId],
    queryFn: () => client.runs.task(runId, effectId),
  });
  return <Loaded query={query}>{(step) => <Step key={step.effectId} step={step} />}</Loaded>;
}

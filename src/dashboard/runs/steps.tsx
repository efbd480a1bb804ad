import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { Link } from 'wouter';
import type { RunDetail, Task } from '../../protocol/runs/api.ts';
import { cutEnd } from '../../protocol/text.ts';
import { client } from '../plane/client.ts';
import { Advice } from '../ui/advice.tsx';
import { StateIcon, toneOf } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Card } from '../ui/card.tsx';
import { inWords } from '../ui/format.ts';
import { Empty, Loaded } from '../ui/states.tsx';
import { type Lane, Timeline } from '../ui/timeline.tsx';
import { progressOf, stateOfStep, stepPath } from './run-state.ts';

const SHOWN_STEPS = 50;
const REASON_CHARS = 300;

function laneOf(step: Task, runId: string, isChosen: boolean): Lane {
  const { effectId: key, requestedAt: start, resolvedAt: end, attempt } = step;
  const state = stateOfStep(step);
  const href = stepPath(runId, key);
  const name = (
    <>
      <StateIcon state={state} />
      <Link href={href} replace className={isChosen ? undefined : 'plain-link'}>
        {step.key}
      </Link>
    </>
  );
  const reason = state === 'running' ? '' : (step.why?.summary ?? step.error ?? '');
  const words = `${inWords(state)}${attempt > 1 ? `, attempt ${attempt}` : ''}. ${cutEnd(reason, REASON_CHARS)}`;
  const note = (state !== 'completed' || attempt > 1) && <Advice text={words} />;
  return { key, name, note, bars: [{ key, start, end, tone: toneOf(state), label: step.key, href }] };
}

/** The latest `count`, and as many again of those that hold the run up. */
function worthShowing(steps: Task[], count: number): Task[] {
  const troubled = steps.filter(({ status, needsPerson }) => status === 'failed' || needsPerson);
  const pending = steps.filter(({ status }) => status === 'pending');
  const kept = new Set([...[...troubled, ...pending].slice(0, count), ...steps.slice(-count)]);
  return steps.filter((step) => kept.has(step));
}

function countsOf(steps: Task[]) {
  const byStatus = Object.groupBy(steps, ({ status }) => status);
  return Object.fromEntries(Object.entries(byStatus).map(([status, { length }]) => [status, length]));
}

export const useSteps = (runId: string) =>
  useQuery({ queryKey: ['run', runId, 'steps'], queryFn: () => client.runs.tasks(runId) });

export function Steps({ run: { runId, createdAt, completedAt }, chosen }: { run: RunDetail; chosen: string | null }) {
  const [count, setCount] = useState(SHOWN_STEPS);
  const query = useSteps(runId);
  return (
    <Card title="Steps" aside={query.data && <span className="muted">{progressOf(countsOf(query.data))}</span>}>
      <Loaded query={query}>
        {(steps) => {
          if (steps.length === 0)
            return <Empty title="No steps yet">They show here as the process asks for them.</Empty>;
          const shown = worthShowing(steps, count);
          const hidden = steps.length - shown.length;
          const lanes = shown.map((step) => laneOf(step, runId, step.effectId === chosen));
          return (
            <>
              {hidden > 0 && <Button onClick={() => setCount(count * 4)}>More steps ({hidden} are not shown)</Button>}
              <Timeline lanes={lanes} from={(hidden > 0 && shown[0]?.requestedAt) || createdAt} to={completedAt} />
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}

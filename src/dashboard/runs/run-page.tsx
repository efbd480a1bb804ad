import { useQuery } from '@tanstack/react-query';
import { Ban, Play } from 'lucide-react';
import { useSearchParams } from 'wouter';
import { isLive, type RunDetail } from '../../protocol/runs/api.ts';
import { shortId } from '../../protocol/text.ts';
import { client } from '../plane/client.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { Advice } from '../ui/advice.tsx';
import { Badge } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { confirm } from '../ui/confirm.tsx';
import { Excerpt } from '../ui/excerpt.tsx';
import { Facts } from '../ui/facts.tsx';
import { dayAndTime } from '../ui/format.ts';
import { isNotFound, NotFound } from '../ui/not-found.tsx';
import { Notice } from '../ui/notice.tsx';
import { Page } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { Elapsed } from '../ui/time.tsx';
import { Approvals } from './approvals.tsx';
import { Journal, useJournal } from './journal.tsx';
import { stateOfRun } from './run-state.ts';
import { StepDetail } from './step-detail.tsx';
import { Steps, useSteps } from './steps.tsx';

function RunActions({ run: { runId, processId, state, paused, pendingSteps } }: { run: RunDetail }) {
  const cancel = () =>
    confirm('Stop', processId, 'The run and its jobs are cancelled.', () => client.runs.cancel(runId));
  return (
    <>
      {(state === 'failed' || paused) && (
        <ActionButton icon={Play} action={() => client.runs.iterate(runId)}>
          Take it on from here
        </ActionButton>
      )}
      {(isLive(state) || (state === 'failed' && pendingSteps > 0)) && (
        <ActionButton icon={Ban} action={cancel}>
          Stop the run
        </ActionButton>
      )}
    </>
  );
}

function RunView({ run }: { run: RunDetail }) {
  const step = useSearchParams()[0].get('step');
  const { why, state } = run;
  const isExplained = why.code === 'completed' || why.code === 'breakpoint';
  const about = (
    <>
      <Badge state={stateOfRun(run)} />
      <code>{shortId(run.runId)}</code>
    </>
  );
  return (
    <Page title={run.processId} about={about} actions={<RunActions run={run} />}>
      <Approvals run={run} />
      {!isExplained && (
        <Notice tone={state === 'failed' ? 'bad' : run.needsPerson ? 'warn' : 'plain'}>
          <Advice text={[why.summary, why.fix].filter(Boolean).join('\n')} />
        </Notice>
      )}
      <div className="with-aside">
        <div className="stack">
          <Steps run={run} chosen={step} />
          {step && <StepDetail runId={run.runId} effectId={step} />}
          <Journal runId={run.runId} />
        </div>
        <div className="stack">
          <Card title="Details">
            <Facts
              facts={{
                Entry: <code>{run.entry}</code>,
                Runner: run.runnerName,
                Created: dayAndTime(run.createdAt),
                'Created by': run.createdBy,
                Time: <Elapsed from={run.createdAt} to={run.completedAt} />,
                Iteration: run.iteration,
                Proof: run.completionProof && <code>{run.completionProof}</code>,
              }}
            />
          </Card>
          {Object.entries({ Output: run.output, Inputs: run.inputs }).map(
            ([title, value]) =>
              value != null && (
                <Card key={title} title={title}>
                  <Excerpt value={value} />
                </Card>
              ),
          )}
        </div>
      </div>
    </Page>
  );
}

export default function RunPage({ id }: { id: string }) {
  const query = useQuery({ queryKey: ['run', id], queryFn: () => client.runs.get(id) });
  // Read beside the run, and not after it.
  useSteps(id);
  useJournal(id);
  if (isNotFound(query.error)) {
    return (
      <NotFound title={`This plane has no run ${id}`} href="/runs">
        Show all runs
      </NotFound>
    );
  }
  return <Loaded query={query}>{(run) => <RunView run={run} />}</Loaded>;
}

import './review.css';
import { useQuery } from '@tanstack/react-query';
import { GitPullRequestArrow } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { ChangeDetail } from '../../protocol/change.ts';
import type { Job } from '../../protocol/job.ts';
import { shortId } from '../../protocol/text.ts';
import { usePatch } from '../diff/use-patch.ts';
import { LastMessage } from '../job/last-message.tsx';
import { TaskText } from '../job/task-text.tsx';
import { Transcript } from '../job/transcript.tsx';
import { Verification } from '../job/verification.tsx';
import { client } from '../plane/client.ts';
import { useJob, useOpenChanges } from '../plane/queries.ts';
import { useForges } from '../settings/use-forges.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { Advice } from '../ui/advice.tsx';
import { Badge } from '../ui/badge.tsx';
import { ById } from '../ui/by-id.tsx';
import { Card } from '../ui/card.tsx';
import { Notice } from '../ui/notice.tsx';
import { Page } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { ChangeActions } from './change-actions.tsx';
import { ChangeDiff } from './change-diff.tsx';
import { ChangeMarks } from './change-marks.tsx';
import { isIdle, stateOfChange } from './change-state.ts';
import { FILE_KEYS } from './file-keys.ts';
import { useShortcuts } from './use-shortcuts.ts';

const WithJob = ({ id, children }: { id: string; children: (job: Job) => ReactNode }) => (
  <Loaded key={id} query={useJob(id)}>
    {children}
  </Loaded>
);

const jobLink = ({ id }: Job) => <Link href={`/remote/${id}`}>Job {shortId(id)}</Link>;

/** An open change that nothing has happened to needs no explaining. */
function Explanation({ change: { why, errorKind, note } }: { change: ChangeDetail }) {
  const text = ['open', 'pull_request'].includes(why.code) ? note : [why.summary, why.fix].filter(Boolean).join('\n');
  return (
    text && (
      <Notice tone={[errorKind, 'pull_request_stuck', 'forge'].includes(why.code) ? 'bad' : 'plain'}>
        <Advice text={text} />
      </Notice>
    )
  );
}

const Outcome = ({ job }: { job: Job }) => (
  <div className="stack">
    {job.warnings.length > 0 && (
      <Notice tone="warn">
        <Advice text={job.warnings.join('\n')} />
      </Notice>
    )}
    <Card title="Summary" aside={jobLink(job)}>
      {job.lastMessage ? <LastMessage job={job} /> : <p className="muted">The job left no closing message.</p>}
    </Card>
  </div>
);

function PullRequestButton({ change }: { change: ChangeDetail }) {
  const { code } = change.why;
  const forges = useForges();
  const lacksForge = forges.isLoading || forges.data?.length === 0;
  const isStuck = code === 'pull_request_stuck';
  const isAskedFor = change.pullRequest || ['pushing', 'opening', 'stacked', 'forge'].includes(code);
  if (lacksForge || !isIdle(change) || (isAskedFor && !isStuck)) return null;
  return (
    <ActionButton look="quiet" icon={GitPullRequestArrow} action={() => client.changes.pullRequest(change.id)}>
      {isStuck ? 'Try the pull request again' : 'Open a pull request'}
    </ActionButton>
  );
}

function ChangeView({ change }: { change: ChangeDetail }) {
  const { id, title, branch, target, commit, runnerName, headJobId, activeJobId, landingJobId } = change;
  // A follow-up's patch is stored when it ends, which is after its commit.
  const patch = usePatch(['change', id, commit, activeJobId], () => client.changes.diff(id), true);
  const open = useOpenChanges().data;
  useShortcuts(FILE_KEYS);
  const about = (
    <>
      <Badge state={stateOfChange(change)} />
      {change.by && change.state !== 'open' && <span>by {change.by}</span>}
      <span>
        <code>{branch}</code>
        {target && (
          <>
            {' '}
            into <code>{target}</code>
          </>
        )}{' '}
        on {runnerName}
      </span>
      <ChangeMarks change={change} />
      <PullRequestButton change={change} />
    </>
  );
  return (
    <Page title={title} about={about}>
      <Explanation change={change} />
      {activeJobId && <WithJob id={activeJobId}>{(job) => <Transcript job={job} title="The agent at work" />}</WithJob>}
      {landingJobId && <WithJob id={landingJobId}>{(job) => <Transcript job={job} title="Landing" />}</WithJob>}
      <div className="columns change-account">
        <div className="stack">
          <WithJob id={id}>
            {(job) => (
              <Card title="Task" aside={jobLink(job)}>
                <TaskText job={job} />
              </Card>
            )}
          </WithJob>
          <WithJob id={headJobId}>{({ verification }) => verification && <Verification {...verification} />}</WithJob>
        </div>
        <WithJob id={change.summaryJobId}>{(job) => <Outcome job={job} />}</WithJob>
      </div>
      <Loaded query={patch}>
        {({ files, note }) => (
          <>
            {note && <Notice tone="warn">{note}</Notice>}
            <ChangeDiff change={change} files={files} />
          </>
        )}
      </Loaded>
      {open && <ChangeActions change={change} open={open} />}
    </Page>
  );
}

export default function ChangePage({ id }: { id: string }) {
  // Kept for no time, so that the last look is not taken from an earlier visit's copy.
  const query = useQuery({ queryKey: ['change', id], queryFn: () => client.changes.get(id), gcTime: 0 });
  // Read beside the change, and not after it.
  useForges();
  return (
    <ById noun="change" list="/review" id={id} query={query}>
      {(change) => <ChangeView change={change} />}
    </ById>
  );
}

import { Link } from 'wouter';
import type { Job } from '../../protocol/job.ts';
import { isFinal } from '../../protocol/job-status.ts';
import { shortId } from '../../protocol/text.ts';
import { JobFiles } from '../files/job-files.tsx';
import { JobActions } from '../jobs/job-actions.tsx';
import { stateOf } from '../jobs/job-state.ts';
import { useJob } from '../plane/queries.ts';
import { Advice } from '../ui/advice.tsx';
import { Badge } from '../ui/badge.tsx';
import { ById } from '../ui/by-id.tsx';
import { Card } from '../ui/card.tsx';
import { Notice } from '../ui/notice.tsx';
import { Page } from '../ui/page.tsx';
import { Attempts } from './attempts.tsx';
import { Denial } from './denial.tsx';
import { Explanation } from './explanation.tsx';
import { FollowUp } from './follow-up.tsx';
import { ChangesSoFar, JobDiff } from './job-diff.tsx';
import { JobFacts } from './job-facts.tsx';
import { hasAgent } from './messages.tsx';
import { OpenQuestion } from './open-question.tsx';
import { Say } from './say.tsx';
import { Successors } from './successors.tsx';
import { TaskText } from './task-text.tsx';
import { Transcript } from './transcript.tsx';
import { Verification } from './verification.tsx';

function JobView({ job }: { job: Job }) {
  const hasEnded = isFinal(job.status);
  // A follow-up works outside a run or a landing, so it would not mend those.
  const takesFollowUp = hasEnded && job.backend !== 'shell' && !job.errand && (!job.runId || job.status === 'done');
  const warnings = job.warnings.filter((warning) => !job.error?.includes(warning));
  const about = (
    <>
      <Badge state={stateOf(job)} />
      {job.sandboxed && <Badge state="sandboxed" />}
      <Link href={`/channels/${job.id}`} className="mono">
        #job-{shortId(job.id)}
      </Link>
      {job.changeId && <Link href={`/review/${job.changeId}`}>Review its change</Link>}
    </>
  );
  return (
    <Page title={job.title} about={about} actions={<JobActions jobs={[job]} />}>
      <OpenQuestion job={job} />
      {takesFollowUp && <Denial job={job} />}
      <Explanation job={job} />
      {warnings.length > 0 && (
        <Notice tone="warn">
          <Advice text={warnings.join('\n')} />
        </Notice>
      )}
      {hasEnded && <Successors job={job} />}
      <div className="with-aside">
        <div className="stack">
          <Transcript job={job} />
          <JobFiles title="Artifacts" jobId={job.id} files={job.artifacts} />
          {takesFollowUp && <FollowUp job={job} />}
          {!hasEnded && hasAgent(job) && <Say job={job} />}
          {!hasEnded && job.folder && job.errand !== 'landing' && <ChangesSoFar job={job} />}
          {job.verification && <Verification {...job.verification} />}
          {job.startedAt && <Attempts job={job} startedAt={job.startedAt} />}
          {hasEnded && job.diffstat && job.diffstat.files > 0 && <JobDiff job={job} diffstat={job.diffstat} />}
        </div>
        <div className="stack">
          <Card title="Task">
            <TaskText job={job} />
          </Card>
          <JobFiles title="Attachments" jobId={job.id} files={job.payload.attachments} />
          <Card title="Details">
            <JobFacts job={job} />
          </Card>
        </div>
      </div>
    </Page>
  );
}

export default function JobPage({ id }: { id: string }) {
  return (
    <ById noun="job" list="/remote" id={id} query={useJob(id)}>
      {(job) => <JobView job={job} />}
    </ById>
  );
}

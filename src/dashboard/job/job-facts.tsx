import { Link } from 'wouter';
import type { Job } from '../../protocol/job.ts';
import { shortId } from '../../protocol/text.ts';
import { costText } from '../../protocol/usage.ts';
import { agentOf } from '../jobs/job-state.ts';
import { Facts } from '../ui/facts.tsx';
import { compact, dayAndTime, inWords } from '../ui/format.ts';
import { Elapsed } from '../ui/time.tsx';

const idLink = (page: string, id: string | null) =>
  id && (
    <Link key={id} href={`/${page}/${id}`} className="mono">
      {shortId(id)}
    </Link>
  );

const code = (text: string | null) => text && <code>{text}</code>;

function sandboxOf({ sandboxed, startedAt, payload }: Job) {
  if (sandboxed) return 'Yes';
  return payload.sandbox ? 'Asked for' : startedAt && 'No';
}

export function JobFacts({ job }: { job: Job }) {
  const { usage, startedAt, completedAt, iterations, stopReason } = job;
  return (
    <Facts
      facts={{
        Type: inWords(job.type),
        Agent: agentOf(job),
        Runner: job.runnerName,
        Sandbox: sandboxOf(job),
        Allowed:
          job.payload.allow?.length && job.payload.allow.map((command, place) => <p key={place}>{code(command)}</p>),
        Attempt: job.attempt > 0 && `${job.attempt} of ${job.maxAttempts}`,
        Iterations: iterations && `${iterations}${stopReason ? `, ended by ${inWords(stopReason).toLowerCase()}` : ''}`,
        Cost: usage && inWords(costText(usage)),
        Tokens: usage && `${compact(usage.inputTokens)} in, ${compact(usage.outputTokens)} out`,
        Created: dayAndTime(job.createdAt),
        'Created by': job.createdBy,
        Time: startedAt && <Elapsed from={startedAt} to={completedAt} />,
        Priority: job.priority,
        Repository: code(job.payload.repo ?? null),
        Folder: code(job.folder ?? job.payload.cwd ?? null),
        Branch: code(job.branch && `${job.branch}${job.pushed ? ' (pushed)' : ''}`),
        Commit: code(job.commit && shortId(job.commit)),
        Session: code(job.sessionId),
        'Exit code': job.exitCode,
        [job.isFollowUp ? 'Follows' : 'Retries']: idLink('remote', job.parentId),
        After: job.after.length > 0 && <span className="cluster">{job.after.map((id) => idLink('remote', id))}</span>,
        Run: idLink('runs', job.runId),
        Metadata: job.metadata != null && code(JSON.stringify(job.metadata)),
      }}
    />
  );
}

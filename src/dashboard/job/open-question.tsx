import type { Job } from '../../protocol/job.ts';
import type { Question } from '../../protocol/talk.ts';
import { LOOKS } from '../inbox/inbox-entries.tsx';
import { useInbox } from '../plane/queries.ts';
import { Asked, headingOf } from '../talk/question.tsx';
import { WaitingCard } from '../talk/waiting-card.tsx';
import { SteadyList } from '../ui/steady-list.tsx';

function QuestionCard({ job: { id, status }, question }: { job: Job; question: Question }) {
  const groups = useInbox().data?.items.flatMap((item) => ('jobs' in item ? [item.jobs] : []));
  const alike = groups?.find((jobs) => jobs.some((job) => job.id === id && job.questionId === question.id)) ?? [];
  const others = alike.filter((job) => job.id !== id).map(({ title }) => title);
  const about = status === 'running' ? 'The agent waits for you' : 'Parked until you answer';
  return (
    <WaitingCard {...LOOKS[question.kind]} title={headingOf(question)} about={about} since={question.askedAt}>
      <Asked jobId={id} question={question} others={others} />
    </WaitingCard>
  );
}

export function OpenQuestion({ job }: { job: Job }) {
  const { question } = job;
  const entries = question ? [{ key: question.id, content: <QuestionCard job={job} question={question} /> }] : [];
  return <SteadyList label="Waiting for you" entries={entries} />;
}

// Each kind of item in the inbox, with what can be done about it.
import { CircleX, GitPullRequestArrow, Hand, MessageCircleQuestion, ShieldQuestion, Unplug } from 'lucide-react';
import type { ComponentProps } from 'react';
import { Link } from 'wouter';
import type { InboxItem, InboxKind } from '../../protocol/inbox.ts';
import { ChangeMarks } from '../review/change-marks.tsx';
import { Decision, Question } from '../runs/approvals.tsx';
import { Asked, headingOf } from '../talk/question.tsx';
import { WaitingCard } from '../talk/waiting-card.tsx';
import { Advice } from '../ui/advice.tsx';
import type { Entry } from '../ui/steady-list.tsx';
import { aboutFailure, Failure } from './failure.tsx';
import { ForgeFault } from './forge-fault.tsx';

export const LOOKS = {
  permission: { icon: ShieldQuestion, tone: 'warn' },
  question: { icon: MessageCircleQuestion, tone: 'busy' },
  approval: { icon: Hand, tone: 'warn' },
  forge: { icon: Unplug, tone: 'bad' },
  failure: { icon: CircleX, tone: 'bad' },
  change: { icon: GitPullRequestArrow, tone: 'accent' },
} satisfies Record<InboxKind, Pick<ComponentProps<typeof WaitingCard>, 'icon' | 'tone'>>;

export const holdsWorkUp = ({ kind }: InboxItem): boolean => kind !== 'failure' && kind !== 'change';

/** `key` tells it from what the same job, run or change may wait with next. */
type Part = Entry & { about: string };

function partsOf(item: InboxItem): Part[] {
  const { id, title, path, since } = item;
  switch (item.kind) {
    case 'permission':
    case 'question': {
      const { question, jobs } = item;
      const content = <Asked jobId={id} question={question} others={jobs.slice(1).map((job) => job.title)} />;
      return [{ key: question.id, about: headingOf(question), content }];
    }
    case 'approval':
      return item.steps.map(({ effectId, question }) => {
        const step = { effectId, title: question };
        const content = (
          <>
            <Question step={step} />
            <Decision run={{ runId: id, processId: title }} step={step} askedAt={since} />
          </>
        );
        return { key: effectId, about: 'A run needs approval', content };
      });
    case 'forge':
      return [{ key: '', about: 'Its issues and pull requests wait', content: <ForgeFault item={item} /> }];
    case 'failure':
      return [{ key: since, about: aboutFailure(item), content: <Failure item={item} /> }];
    case 'change': {
      const { error } = item.change;
      const trouble = error ?? item.change.pullRequest?.needsPerson;
      const content = (
        <>
          {trouble && (
            <p className="lines inbox-text">
              <Advice text={trouble} />
            </p>
          )}
          <div className="cluster inbox-change">
            <ChangeMarks change={item.change} />
            <Link href={path} className="button">
              Review
            </Link>
          </div>
        </>
      );
      return [{ key: '', about: trouble ? 'A change needs you' : 'Ready for review', content }];
    }
  }
}

export const entriesOf = (item: InboxItem, isLinked = false): Entry[] =>
  partsOf(item).map(({ key, about, content }) => ({
    key: `${item.kind} ${item.id} ${key}`,
    isUrgent: isLinked || holdsWorkUp(item),
    content: (
      <WaitingCard
        {...LOOKS[item.kind]}
        title={
          <Link href={item.path} className="plain-link">
            {item.title}
          </Link>
        }
        about={about}
        since={item.since}
        isLinked={isLinked}
      >
        {content}
      </WaitingCard>
    ),
  }));

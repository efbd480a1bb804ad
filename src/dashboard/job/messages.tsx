import './messages.css';
import { useQuery } from '@tanstack/react-query';
import { CheckCheck, CircleSlash, Clock } from 'lucide-react';
import type { Job } from '../../protocol/job.ts';
import { isFinal } from '../../protocol/job-status.ts';
import type { Message } from '../../protocol/talk.ts';
import { client } from '../plane/client.ts';
import { dayAndTime } from '../ui/format.ts';

export const hasAgent = ({ backend, errand }: Job): boolean => backend !== 'shell' && errand !== 'landing';

export const useMessages = (job: Job): Message[] =>
  useQuery({ queryKey: ['messages', job.id], queryFn: () => client.jobs.messages(job.id), enabled: hasAgent(job) })
    .data ?? [];

export function MessageView({ job, message: { by, text, sentAt, deliveredAt } }: { job: Job; message: Message }) {
  const unheard = isFinal(job.status)
    ? { Icon: CircleSlash, fate: 'Never delivered' }
    : { Icon: Clock, fate: 'Not delivered yet' };
  const { Icon, fate } = deliveredAt ? { Icon: CheckCheck, fate: 'Delivered' } : unheard;
  return (
    <div className="said">
      <p className="cluster muted">
        <strong>{by}</strong>
        <time dateTime={sentAt}>{dayAndTime(sentAt)}</time>
        <span className="toned" data-tone={deliveredAt ? 'good' : 'warn'}>
          <Icon /> {fate}
        </span>
      </p>
      <p className="lines">{text}</p>
    </div>
  );
}

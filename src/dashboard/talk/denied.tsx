// The way on for a job that failed because its agent was denied commands.
import { Check } from 'lucide-react';
import { Link } from 'wouter';
import type { Job } from '../../protocol/job.ts';
import { shortId } from '../../protocol/text.ts';
import { client } from '../plane/client.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { ExactText } from '../ui/exact-text.tsx';
import { toast } from '../ui/toasts.tsx';

export const canBeAllowed = ({ errorKind, denied }: Pick<Job, 'errorKind' | 'denied'>): boolean =>
  errorKind === 'permission' && Boolean(denied?.length);

export const tellOfSuccessor = ({ id }: Job): void =>
  toast(
    <>
      It goes on as <Link href={`/remote/${id}`}>job {shortId(id)}</Link>.
    </>,
  );

export const DeniedCommands = ({ commands }: { commands: string[] }) =>
  commands.map((command, place) => <ExactText key={place} text={command} />);

export const AllowAndGoOn = ({ jobId, commands }: { jobId: string; commands: string[] }) => (
  <ActionButton
    look="primary"
    icon={Check}
    action={(once) => client.jobs.resume(jobId, { allow: commands }, once).then(tellOfSuccessor)}
  >
    Allow and go on
  </ActionButton>
);

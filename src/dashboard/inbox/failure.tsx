import { MessageSquareReply, Play, RotateCw } from 'lucide-react';
import type { InboxItem } from '../../protocol/inbox.ts';
import { client } from '../plane/client.ts';
import { AllowAndGoOn, canBeAllowed, DeniedCommands, tellOfSuccessor } from '../talk/denied.tsx';
import { ActionButton } from '../ui/action-button.tsx';
import { Advice } from '../ui/advice.tsx';
import { closeDialog, showDialog } from '../ui/dialog.tsx';
import { TextArea } from '../ui/field.tsx';
import { Form, type Submission, type Values } from '../ui/form.tsx';

type Item = Extract<InboxItem, { kind: 'failure' }>;

const endedOnQuestion = ({ errorKind, isRun }: Item) => !errorKind && !isRun;

export function aboutFailure(item: Item): string {
  if (item.isRun) return 'A run failed';
  if (canBeAllowed(item)) return 'Failed, since it was denied this';
  return endedOnQuestion(item) ? 'Ended on a question' : 'Failed';
}

function askToReply({ id, title, text }: Item): void {
  const reply = ({ prompt }: Values, once: Submission) =>
    client.jobs.resume(id, { prompt }, once).then(tellOfSuccessor).then(closeDialog);
  showDialog(
    `Reply to ${title}`,
    <Form id={`follow-up ${id}`} submit="Send" onSubmit={reply}>
      <p className="lines">{text}</p>
      <TextArea name="prompt" label="Your reply" rows={3} hint="It becomes a follow-up job." />
    </Form>,
  );
}

function WayOn({ item }: { item: Item }) {
  const { id, denied, errorKind, isRun } = item;
  if (canBeAllowed(item)) return <AllowAndGoOn jobId={id} commands={denied} />;
  if (isRun) {
    return (
      <ActionButton icon={Play} action={() => client.runs.iterate(id)}>
        Take it on from here
      </ActionButton>
    );
  }
  return errorKind ? (
    <ActionButton icon={RotateCw} action={(once) => client.jobs.retry(id, {}, once).then(tellOfSuccessor)}>
      Retry
    </ActionButton>
  ) : (
    <ActionButton icon={MessageSquareReply} action={() => askToReply(item)}>
      Reply
    </ActionButton>
  );
}

export const Failure = ({ item }: { item: Item }) => (
  <>
    {canBeAllowed(item) ? (
      <DeniedCommands commands={item.denied} />
    ) : (
      <p className="lines inbox-text">{endedOnQuestion(item) ? item.text : <Advice text={item.text} />}</p>
    )}
    <div className="cluster decisions">
      <ActionButton action={() => client.inbox.dismiss({ ids: [item.id] })}>Dismiss</ActionButton>
      <WayOn item={item} />
    </div>
  </>
);

// What a job asks, and the ways to answer it.
import './talk.css';
import { Check, CheckCheck, X } from 'lucide-react';
import type { CreateOptions } from '../../client/jobs.ts';
import { withNothingHidden } from '../../protocol/asking.ts';
import type { AnswerRequest, Question } from '../../protocol/talk.ts';
import { counted } from '../../protocol/text.ts';
import { client } from '../plane/client.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { closeDialog, showDialog } from '../ui/dialog.tsx';
import { ExactText } from '../ui/exact-text.tsx';
import { Checkbox, TextArea } from '../ui/field.tsx';
import { Form, fieldError, type Submission, type Values } from '../ui/form.tsx';
import { toast } from '../ui/toasts.tsx';

interface Props {
  jobId: string;
  question: Question;
  /** The titles of the other jobs that wait with the same request. */
  others: string[];
}

type Answering = (answer: Omit<AnswerRequest, 'questionId'>, once: CreateOptions) => Promise<void>;

const answering =
  ({ jobId, question }: Props): Answering =>
  async (answer, { idempotencyKey }) => {
    const { answered } = await client.jobs.answer(jobId, { questionId: question.id, ...answer }, { idempotencyKey });
    const past = question.kind === 'question' ? 'Answered' : answer.allow ? 'Allowed' : 'Denied';
    toast(`${past}. ${answered.length > 1 ? `${answered.length} jobs go` : 'The job goes'} on.`);
  };

const everyJob = (others: string[]) => (others.length === 1 ? 'both jobs' : `all ${others.length + 1} jobs`);

function askToDeny(props: Props): void {
  const { jobId, question, others } = props;
  const deny = ({ text, all }: Values, once: Submission) =>
    answering(props)({ allow: false, text, all: Boolean(all) }, once).then(closeDialog);
  showDialog(
    'Deny this request?',
    <Form id={`deny ${jobId} ${question.id}`} submit="Deny" look="danger" onSubmit={deny}>
      <ExactText text={question.text} />
      <TextArea name="text" label="Reason" rows={2} hint="Optional. The agent reads it, and goes on without this." />
      {others.length > 0 && <Checkbox name="all" label={`Deny it for ${everyJob(others)}`} />}
    </Form>,
  );
}

function Permission(props: Props) {
  const { question, others } = props;
  const answer = answering(props);
  return (
    <>
      <ExactText text={question.text} />
      {others.length > 0 && (
        <p className="muted">
          {counted(others.length, 'other job asks', 'other jobs ask')} the same: {others.join(', ')}
        </p>
      )}
      <div className="cluster decisions">
        <ActionButton icon={X} action={() => askToDeny(props)}>
          Deny
        </ActionButton>
        <ActionButton action={(once) => answer({ allow: true, scope: 'job' }, once)}>Allow for this job</ActionButton>
        {others.length > 0 && (
          <ActionButton icon={CheckCheck} action={(once) => answer({ allow: true, all: true }, once)}>
            Allow {everyJob(others)}
          </ActionButton>
        )}
        <ActionButton look="primary" icon={Check} action={(once) => answer({ allow: true }, once)}>
          Allow once
        </ActionButton>
      </div>
    </>
  );
}

function OpenQuestion(props: Props) {
  const { jobId, question } = props;
  const answer = answering(props);
  const hasOptions = question.options.length > 0;
  async function send({ text }: Values, once: Submission) {
    if (!text) throw fieldError('text', 'is empty.');
    await answer({ text }, once);
  }
  return (
    <>
      <p className="lines asked">{question.text}</p>
      <div className="cluster options">
        {question.options.map((text, place) => (
          <ActionButton key={place} action={(once) => answer({ text }, once)}>
            {text}
          </ActionButton>
        ))}
        <ActionButton look="quiet" action={(once) => answer({ allow: false }, once)}>
          Leave it to the agent
        </ActionButton>
      </div>
      <div className="one-line-form">
        <Form id={`answer ${jobId} ${question.id}`} submit="Answer" onSubmit={send}>
          <TextArea name="text" label={hasOptions ? 'Another answer' : 'Your answer'} rows={1} />
        </Form>
      </div>
    </>
  );
}

export const headingOf = ({ kind, tool }: Question): string =>
  kind === 'question' ? 'Has a question' : `Asks to use ${withNothingHidden(tool ?? 'a tool')}`;

/** It needs a React key of the question's id, so that another question gets other buttons. */
export const Asked = (props: Props) =>
  props.question.kind === 'permission' ? <Permission {...props} /> : <OpenQuestion {...props} />;

import '../talk/talk.css';
import './approvals.css';
import { useQuery } from '@tanstack/react-query';
import { Check, Hand, X } from 'lucide-react';
import { Link } from 'wouter';
import type { RunDetail, Task, TaskResult } from '../../protocol/runs/api.ts';
import { client } from '../plane/client.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { closeDialog, showDialog } from '../ui/dialog.tsx';
import { Excerpt } from '../ui/excerpt.tsx';
import { TextArea } from '../ui/field.tsx';
import { Form, fieldError } from '../ui/form.tsx';
import { Loaded } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';

interface Props {
  run: Pick<RunDetail, 'runId' | 'processId'>;
  step: Pick<Task, 'effectId' | 'title' | 'returnsRejection'>;
}

type Asked = Props & { askedAt: string };

export const Question = ({ step }: Pick<Props, 'step'>) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
  <p className="question lines" tabIndex={0}>
    {step.title}
  </p>
);

function valueIn(typed: string): TaskResult['value'] {
  let value: { approved?: unknown } | string | false | null = typed;
  try {
    value = JSON.parse(typed);
  } catch {
    // What is not JSON is text.
  }
  const verdict = typeof value === 'object' ? value?.approved : value;
  if (verdict === false) throw fieldError('value', 'says "not approved". For that, choose Reject.');
  return value;
}

function Answers({ run: { runId, processId }, step }: Props) {
  const answer = (result: TaskResult) => client.runs.post(runId, step.effectId, result);
  const askToReject = () =>
    showDialog(
      step.returnsRejection ? `Reject this step of ${processId}?` : `Reject, and fail ${processId}?`,
      <Form
        id={`reject ${runId} ${step.effectId}`}
        submit="Reject"
        look="danger"
        onSubmit={({ error }) => answer({ status: 'error', error }).then(closeDialog)}
      >
        <Question step={step} />
        <TextArea
          name="error"
          label="Comment"
          rows={2}
          hint={
            step.returnsRejection
              ? 'Optional. The process gets it as your feedback, and decides how to go on.'
              : 'Optional. The run fails with it, and its jobs are cancelled.'
          }
        />
      </Form>,
    );
  const askForValue = () =>
    showDialog(
      `Answer ${processId}`,
      <Form
        id={`approve ${runId} ${step.effectId}`}
        submit="Approve"
        onSubmit={({ value }) => answer({ status: 'ok', value: value && valueIn(value) }).then(closeDialog)}
      >
        <Question step={step} />
        <TextArea name="value" label="Value" rows={2} hint="Text or JSON, which the run's process gets." />
      </Form>,
    );
  return (
    <div className="cluster decisions">
      <ActionButton icon={X} action={askToReject}>
        Reject
      </ActionButton>
      <ActionButton action={askForValue}>Give a value</ActionButton>
      <ActionButton look="primary" icon={Check} action={() => answer({ status: 'ok' })}>
        Approve
      </ActionButton>
    </div>
  );
}

/** It cannot be answered before its context is there to be read. A step that is asked again may have another. */
export function Decision({ run, step, askedAt }: Asked) {
  const detail = useQuery({
    queryKey: ['question', run.runId, step.effectId, askedAt],
    queryFn: () => client.runs.task(run.runId, step.effectId),
  });
  return (
    <Loaded query={detail}>
      {({ inputs: context, returnsRejection }) => (
        <>
          {context != null && <Excerpt value={context} />}
          <Answers run={run} step={{ ...step, returnsRejection }} />
        </>
      )}
    </Loaded>
  );
}

export function Approval({ run, step, askedAt }: Asked) {
  const { runId, processId } = run;
  return (
    <div className="notice approval" data-tone="warn">
      <Hand className="toned" />
      <div className="stack">
        <div>
          <Question step={step} />
          <p className="muted">
            <Link href={`/runs/${runId}?step=${step.effectId}`}>{processId}</Link> asked <Ago at={askedAt} />
          </p>
        </div>
        <Decision run={run} step={step} askedAt={askedAt} />
      </div>
    </div>
  );
}

export const Approvals = ({ run }: { run: RunDetail }) =>
  run.waitingOn.map(
    (step) =>
      step.kind === 'breakpoint' && (
        <Approval key={`${step.effectId} ${step.attempt}`} run={run} step={step} askedAt={step.requestedAt} />
      ),
  );

import { navigate } from 'wouter/use-browser-location';
import type { Job } from '../../protocol/job.ts';
import { JOB_TYPES } from '../../protocol/job-types.ts';
import { AttachmentsField } from '../files/attachments-field.tsx';
import { uploaded } from '../files/uploads.ts';
import { client } from '../plane/client.ts';
import { Checkbox, TextArea } from '../ui/field.tsx';
import { Form, type Submission, type Values } from '../ui/form.tsx';

const ALLOWING = { edit: 'Let it edit files', full: 'Let it run any command' };

/** The next permissions up, for a job that could only read or that was denied something. */
function moreFor({ type, payload, warnings, error }: Job): keyof typeof ALLOWING | undefined {
  const advised = / --permissions (edit|full)\b/.exec([...warnings, error].join('\n'))?.[1];
  if (advised === 'full') return 'full';
  return advised || JOB_TYPES[type].readOnly || payload.permissions === 'read' ? 'edit' : undefined;
}

export function FollowUp({ job }: { job: Job }) {
  const more = moreFor(job);
  const send = async ({ prompt, allows, attachments }: Values, once: Submission) => {
    const { id } = await client.jobs.resume(
      job.id,
      { prompt, attachments: await uploaded(attachments), permissions: allows ? more : undefined },
      once,
    );
    navigate(`/remote/${id}`);
  };
  const where = job.sessionId ? 'in the same agent session' : "that is told this one's task and output";
  return (
    <div className="card card-body">
      <Form id={`follow-up ${job.id}`} submit="Send" onSubmit={send}>
        <TextArea
          name="prompt"
          label="Follow up"
          rows={2}
          placeholder="Carry on with the task from where you stopped."
          hint={`It becomes a new job ${where}.`}
        />
        <AttachmentsField name="attachments" />
        {more && <Checkbox name="allows" label={ALLOWING[more]} />}
      </Form>
    </div>
  );
}

import { navigate } from 'wouter/use-browser-location';
import type { Job } from '../../protocol/job.ts';
import { JOB_TYPES } from '../../protocol/job-types.ts';
import { client } from '../plane/client.ts';
import { Checkbox, TextArea } from '../ui/field.tsx';
import { Form, type Submission, type Values } from '../ui/form.tsx';

export function FollowUp({ job }: { job: Job }) {
  const send = async ({ prompt, edits }: Values, once: Submission) => {
    const { id } = await client.jobs.resume(job.id, { prompt, permissions: edits ? 'edit' : undefined }, once);
    navigate(`/remote/${id}`);
  };
  const wasReadOnly = JOB_TYPES[job.type].readOnly || job.payload.permissions === 'read';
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
        {wasReadOnly && <Checkbox name="edits" label="Let it edit files" />}
      </Form>
    </div>
  );
}

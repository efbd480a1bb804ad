import { navigate } from 'wouter/use-browser-location';
import type { Job } from '../../protocol/job.ts';
import { client } from '../plane/client.ts';
import { TextArea } from '../ui/field.tsx';
import { Form, type Submission, type Values } from '../ui/form.tsx';

export function FollowUp({ job }: { job: Job }) {
  const send = async ({ prompt }: Values, once: Submission) =>
    navigate(`/remote/${(await client.jobs.resume(job.id, { prompt }, once)).id}`);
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
      </Form>
    </div>
  );
}

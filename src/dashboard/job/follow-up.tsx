import { navigate } from 'wouter/use-browser-location';
import type { Job } from '../../protocol/job.ts';
import { client } from '../plane/client.ts';
import { TextArea } from '../ui/field.tsx';
import { Form, type Values } from '../ui/form.tsx';

export function FollowUp({ job }: { job: Job }) {
  const send = async ({ prompt }: Values) => navigate(`/remote/${(await client.jobs.resume(job.id, { prompt })).id}`);
  const where = job.sessionId ? 'in the same agent session' : "that is told this one's task and output";
  return (
    <div className="card card-body">
      <Form submit="Send" onSubmit={send}>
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

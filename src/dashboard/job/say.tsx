import type { Job } from '../../protocol/job.ts';
import { refresh } from '../plane/cache.ts';
import { client } from '../plane/client.ts';
import { TextArea } from '../ui/field.tsx';
import { Form, fieldError, type Submission, type Values } from '../ui/form.tsx';

/** It shares its draft with the follow-up, which takes its place if the job ends in mid-sentence. */
export function Say({ job: { id, status, question } }: { job: Job }) {
  async function send({ prompt }: Values, once: Submission) {
    if (!prompt) throw fieldError('prompt', 'is empty.');
    await client.jobs.say(id, prompt, once);
    refresh(['messages', id]);
  }
  const when = status === 'running' ? 'between two steps, or straight after its turn' : 'at the next start';
  return (
    <div className="card card-body">
      <Form id={`follow-up ${id}`} submit="Send" onSubmit={send}>
        <TextArea
          name="prompt"
          label="Message to the agent"
          rows={2}
          hint={question ? 'A message does not answer what it asks above.' : `It is delivered ${when}.`}
        />
      </Form>
    </div>
  );
}

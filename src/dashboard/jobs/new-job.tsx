import { Plus } from 'lucide-react';
import { navigate } from 'wouter/use-browser-location';
import { withUploads } from '../files/uploads.ts';
import { client } from '../plane/client.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { closeDialog, showDialog } from '../ui/dialog.tsx';
import { TextField } from '../ui/field.tsx';
import { Form, type Submission, type Values } from '../ui/form.tsx';
import { JobFields } from './job-fields.tsx';
import { jobInput } from './job-input.ts';

async function submit(values: Values, once: Submission): Promise<void> {
  const { id } = await client.jobs.submit(jobInput(await withUploads(values, 'payload.attachments')), once);
  closeDialog();
  navigate(`/remote/${id}`);
}

const form = (
  <Form id="new job" saved={{ type: 'session' }} submit="Submit" onSubmit={submit}>
    <JobFields>
      <div className="fields wide-fields whole-row">
        <TextField name="scheduledAt" label="Not before" type="datetime-local" />
        <TextField name="after" label="After jobs" placeholder="Ids, with commas" />
      </div>
    </JobFields>
  </Form>
);

export const NewJobButton = () => (
  <ActionButton look="primary" icon={Plus} action={() => showDialog('New job', form)}>
    New job
  </ActionButton>
);

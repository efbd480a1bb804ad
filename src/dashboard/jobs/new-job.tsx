import { Plus } from 'lucide-react';
import { navigate } from 'wouter/use-browser-location';
import { client } from '../plane/client.ts';
import { Button } from '../ui/button.tsx';
import { closeDialog, showDialog } from '../ui/dialog.tsx';
import { TextField } from '../ui/field.tsx';
import { Form, type Values } from '../ui/form.tsx';
import { JobFields } from './job-fields.tsx';
import { jobInput } from './job-input.ts';

async function submit(values: Values): Promise<void> {
  const { id } = await client.jobs.submit(jobInput(values));
  closeDialog();
  navigate(`/remote/${id}`);
}

const form = (
  <Form submit="Submit" onSubmit={submit}>
    <JobFields>
      <TextField name="scheduledAt" label="Not before" type="datetime-local" />
      <TextField name="after" label="After jobs" placeholder="Ids, with commas" />
    </JobFields>
  </Form>
);

export const NewJobButton = () => (
  <Button look="primary" icon={Plus} onClick={() => showDialog('New job', form)}>
    New job
  </Button>
);

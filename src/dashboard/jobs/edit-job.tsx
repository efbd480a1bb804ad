import type { Job } from '../../protocol/job.ts';
import type { JobEdit } from '../../protocol/job-request.ts';
import { promptFieldOf } from '../../protocol/job-types.ts';
import { shortId } from '../../protocol/text.ts';
import { client } from '../plane/client.ts';
import { closeDialog, showDialog } from '../ui/dialog.tsx';
import { TextArea, TextField } from '../ui/field.tsx';
import { Form, type Submission, type Values } from '../ui/form.tsx';
import { inWords } from '../ui/format.ts';
import { instantOf, localTimeOf } from './job-input.ts';

export async function askToEdit({ id }: Job): Promise<void> {
  // A list cuts a job's texts short.
  const { payload, priority, scheduledAt } = await client.jobs.get(id);
  const field = promptFieldOf(payload);
  const saved = { prompt: payload[field], priority: String(priority), scheduledAt: localTimeOf(scheduledAt) };

  async function save(_: Values, { edited: { prompt, priority, scheduledAt } }: Submission) {
    const edit = {
      prompt: prompt === null ? '' : prompt,
      priority: priority === null ? 0 : priority,
      scheduledAt: scheduledAt && instantOf(scheduledAt),
    };
    if (Object.values(edit).some((value) => value !== undefined)) await client.jobs.edit(id, edit as JobEdit);
    closeDialog();
  }

  showDialog(
    `Edit job ${shortId(id)}`,
    <Form id={`edit ${id}`} saved={saved} submit="Save" onSubmit={save}>
      <TextArea name="prompt" label={inWords(field)} rows={8} />
      <div className="fields wide-fields">
        <TextField name="priority" label="Priority" placeholder="0" hint="Higher goes first." />
        <TextField name="scheduledAt" label="Not before" type="datetime-local" hint="Blank: as soon as it can." />
      </div>
    </Form>,
  );
}

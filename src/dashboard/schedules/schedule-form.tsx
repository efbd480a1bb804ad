import { useState } from 'react';
import { MISSED_RULES, OVERLAP_RULES, type Schedule, type ScheduleInput } from '../../protocol/schedule.ts';
import { JobFields } from '../jobs/job-fields.tsx';
import { jobInput } from '../jobs/job-input.ts';
import { client } from '../plane/client.ts';
import { closeDialog } from '../ui/dialog.tsx';
import { Select, TextField } from '../ui/field.tsx';
import { Form, type Values } from '../ui/form.tsx';
import { cronInWords } from './cron-words.ts';

const OVERLAP_WORDS: Record<Schedule['overlap'], string> = {
  skip: 'Skip this time',
  allow: 'Start another',
  replace: 'Replace it',
};
const MISSED_WORDS: Record<Schedule['missed'], string> = { once: 'Make up with one job', skip: 'Skip them' };

/** Makes a schedule, or changes one. That must have been read by itself, since a list cuts its job's texts short. */
export function ScheduleForm({ schedule }: { schedule?: Schedule }) {
  const [cron, setCron] = useState(schedule?.cron ?? '0 2 * * *');

  async function save(values: Values) {
    const { name, timeZone, overlap, missed } = values;
    const job = jobInput(values, 'job.', schedule?.job);
    const request = { name, cron, timeZone, overlap, missed, job } as ScheduleInput;
    await (schedule ? client.schedules.change(schedule.id, request) : client.schedules.create(request));
    closeDialog();
  }

  return (
    <Form submit="Save" onSubmit={save}>
      <div className="fields">
        <TextField name="name" label="Name" placeholder="nightly-review" defaultValue={schedule?.name} />
        <TextField
          name="cron"
          label="Cron"
          value={cron}
          onChange={({ target }) => setCron(target.value)}
          hint={cronInWords(cron) ?? 'Minute, hour, day, month, weekday.'}
        />
        <TextField
          name="timeZone"
          label="Time zone"
          defaultValue={schedule?.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone}
          suggestions={Intl.supportedValuesOf('timeZone')}
        />
      </div>
      <div className="fields wide-fields">
        <Select
          name="overlap"
          label="If its last job is unfinished"
          options={OVERLAP_RULES}
          words={OVERLAP_WORDS}
          defaultValue={schedule?.overlap}
        />
        <Select
          name="missed"
          label="Times missed in an outage"
          options={MISSED_RULES}
          words={MISSED_WORDS}
          defaultValue={schedule?.missed}
        />
      </div>
      <JobFields prefix="job." job={schedule?.job} />
    </Form>
  );
}

import { useState } from 'react';
import { MISSED_RULES, OVERLAP_RULES, type Schedule, type ScheduleInput } from '../../protocol/schedule.ts';
import { client } from '../plane/client.ts';
import { JobFields } from '../remote/job-fields.tsx';
import { jobInput } from '../remote/job-input.ts';
import { closeDialog } from '../ui/dialog.tsx';
import { Select, TextField } from '../ui/field.tsx';
import { Form, type Values } from '../ui/form.tsx';
import { cronInWords } from './cron-words.ts';

/** Makes a schedule, or changes the name and the timing of one. */
export function ScheduleForm({ schedule }: { schedule?: Schedule }) {
  const [cron, setCron] = useState(schedule?.cron ?? '0 2 * * *');

  async function save(values: Values) {
    const { name = '', timeZone, overlap, missed } = values;
    const timing = { name, cron, timeZone, overlap, missed } as Omit<ScheduleInput, 'job'>;
    if (schedule) await client.schedules.change(schedule.id, timing);
    else await client.schedules.create({ ...timing, job: jobInput(values, 'job.') });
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
      <div className="fields">
        <Select
          name="overlap"
          label="If its last job is unfinished"
          options={OVERLAP_RULES}
          defaultValue={schedule?.overlap}
        />
        <Select
          name="missed"
          label="Times missed in an outage"
          options={MISSED_RULES}
          defaultValue={schedule?.missed}
        />
      </div>
      {!schedule && <JobFields prefix="job." />}
    </Form>
  );
}

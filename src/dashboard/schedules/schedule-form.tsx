import { MISSED_RULES, OVERLAP_RULES, type Schedule, type ScheduleInput } from '../../protocol/schedule.ts';
import { JobFields } from '../jobs/job-fields.tsx';
import { jobInput, jobValues } from '../jobs/job-input.ts';
import { client } from '../plane/client.ts';
import { closeDialog } from '../ui/dialog.tsx';
import { Select, TextField } from '../ui/field.tsx';
import { Form, useForm, type Values } from '../ui/form.tsx';
import { cronInWords } from './cron-words.ts';

const OVERLAP_WORDS: Record<Schedule['overlap'], string> = {
  skip: 'Skip this time',
  allow: 'Start another',
  replace: 'Replace it',
};
const MISSED_WORDS: Record<Schedule['missed'], string> = { once: 'Make up with one job', skip: 'Skip them' };

export const browserZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

function CronField() {
  return (
    <TextField
      name="cron"
      label="Cron"
      hint={cronInWords(useForm().shown.cron ?? '') ?? 'Minute, hour, day, month, weekday.'}
    />
  );
}

/** Makes a schedule, or changes one. That must have been read by itself, since a list cuts its job's texts short. */
export function ScheduleForm({ schedule }: { schedule?: Schedule }) {
  const { name, cron = '0 2 * * *', timeZone = browserZone, overlap, missed } = schedule ?? {};
  const saved = { name, cron, timeZone, overlap, missed, ...(schedule && jobValues(schedule.job, 'job.')) };

  async function save(values: Values) {
    const { name, cron, timeZone = browserZone, overlap, missed } = values;
    const job = jobInput(values, 'job.', schedule?.job);
    const request = { name, cron, timeZone, overlap, missed, job } as ScheduleInput;
    await (schedule ? client.schedules.change(schedule.id, request) : client.schedules.create(request));
    closeDialog();
  }

  return (
    <Form id={`schedule ${schedule?.id}`} saved={saved} submit="Save" onSubmit={save}>
      <div className="fields">
        <TextField name="name" label="Name" placeholder="nightly-review" />
        <CronField />
        <TextField
          name="timeZone"
          label="Time zone"
          placeholder={browserZone}
          suggestions={Intl.supportedValuesOf('timeZone')}
        />
      </div>
      <div className="fields wide-fields">
        <Select name="overlap" label="If its last job is unfinished" options={OVERLAP_RULES} words={OVERLAP_WORDS} />
        <Select name="missed" label="Times missed in an outage" options={MISSED_RULES} words={MISSED_WORDS} />
      </div>
      <JobFields prefix="job." />
    </Form>
  );
}

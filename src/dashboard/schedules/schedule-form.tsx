import { fleetWarnings } from '../../protocol/fleet-warnings.ts';
import { patchBetween } from '../../protocol/merge-patch.ts';
import {
  MISSED_RULES,
  OVERLAP_RULES,
  type Schedule,
  type ScheduleChangeInput,
  type ScheduleInput,
} from '../../protocol/schedule.ts';
import { withUploads } from '../files/uploads.ts';
import { JobFields } from '../jobs/job-fields.tsx';
import { jobInput, jobValues } from '../jobs/job-input.ts';
import { client } from '../plane/client.ts';
import { useRunners } from '../plane/use-runners.ts';
import { closeDialog } from '../ui/dialog.tsx';
import { Select, TextField } from '../ui/field.tsx';
import { Form, useForm, type Values } from '../ui/form.tsx';
import { browserZone } from '../ui/format.ts';
import { toast } from '../ui/toasts.tsx';
import { TimingPreview } from './timing.tsx';

const OVERLAP_WORDS: Record<Schedule['overlap'], string> = {
  skip: 'Skip this time',
  allow: 'Start another',
  replace: 'Replace it',
};
const MISSED_WORDS: Record<Schedule['missed'], string> = { once: 'Make up with one job', skip: 'Skip them' };

function Timing() {
  const { cron = '', timeZone } = useForm().shown;
  return <TimingPreview cron={cron} timeZone={timeZone?.trim() || browserZone} />;
}

const requestIn = ({ name = '', cron = '', timeZone = browserZone, ...values }: Values, earlier?: Schedule['job']) =>
  ({
    name,
    cron,
    timeZone,
    overlap: values.overlap,
    missed: values.missed,
    job: jobInput(values, 'job.', earlier),
  }) as ScheduleInput;

/** Makes a schedule, or changes one. That must have been read by itself, since a list cuts its job's texts short. */
export function ScheduleForm({ schedule }: { schedule?: Schedule }) {
  const runners = useRunners().data;
  const { name, cron = '0 2 * * *', timeZone = browserZone, overlap = 'skip', missed = 'once' } = schedule ?? {};
  const job = schedule?.job ?? { type: 'session', payload: {} };
  const saved = { name, cron, timeZone, overlap, missed, ...jobValues(job, 'job.') };

  function send(request: ScheduleInput): Promise<Schedule> {
    if (!schedule) return client.schedules.create(request);
    const { job: jobPatch, ...changes } = patchBetween(requestIn(saved, job), request);
    return client.schedules.change(schedule.id, { ...changes, jobPatch } as ScheduleChangeInput);
  }

  async function save(values: Values) {
    const stored = await send(requestIn(await withUploads(values, 'job.payload.attachments'), schedule?.job));
    closeDialog();
    const [warning] = runners ? fleetWarnings(stored.job, runners) : [];
    if (warning) toast(`${stored.name} is saved, but its jobs will wait. ${warning}`, 'bad');
  }

  return (
    <Form id={`schedule ${schedule?.id ?? 'new'}`} saved={saved} submit="Save" onSubmit={save}>
      <div className="fields">
        <TextField name="name" label="Name" placeholder="nightly-review" />
        <TextField name="cron" label="Cron" hint="Minute, hour, day, month, weekday." />
        <TextField
          name="timeZone"
          label="Time zone"
          placeholder={browserZone}
          suggestions={Intl.supportedValuesOf('timeZone')}
        />
      </div>
      <Timing />
      <JobFields prefix="job." isNew={!schedule}>
        <div className="fields wide-fields whole-row">
          <Select name="overlap" label="If its last job is unfinished" options={OVERLAP_RULES} words={OVERLAP_WORDS} />
          <Select name="missed" label="Times missed in an outage" options={MISSED_RULES} words={MISSED_WORDS} />
        </div>
      </JobFields>
    </Form>
  );
}

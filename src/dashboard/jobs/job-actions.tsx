// What can be done to jobs. Each action takes a list, and applies to those of them that are in a state for it.
import { Ban, CircleStop, CircleX, type LucideIcon, Pencil, Play, RotateCw } from 'lucide-react';
import { Link } from 'wouter';
import type { Job } from '../../protocol/job.ts';
import { isEditable, isFinal } from '../../protocol/job-status.ts';
import { counted, shortId } from '../../protocol/text.ts';
import { client } from '../plane/client.ts';
import { useIsAdmin } from '../plane/sign-in.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { confirm } from '../ui/confirm.tsx';
import { closeDialog, showDialog } from '../ui/dialog.tsx';
import { TextField } from '../ui/field.tsx';
import { Form, type Submission, type Values } from '../ui/form.tsx';
import { toast } from '../ui/toasts.tsx';
import { BackendSelect } from './backend-select.tsx';
import { askToEdit } from './edit-job.tsx';
import { FolderField } from './folder-field.tsx';
import { ModelField } from './model-field.tsx';

const AT_ONCE = 4;

const idsOf = (jobs: Job[]) => jobs.map(({ id }) => id).join();

/** Throws if it worked for none. Otherwise it tells how it went, with the first failure. */
async function forEach(jobs: Job[], past: string, change: (job: Job) => Promise<Job>): Promise<void> {
  const queue = jobs.values();
  const changed: Job[] = [];
  const faults: Error[] = [];
  async function work() {
    for (const job of queue)
      await change(job).then(
        (result) => changed.push(result),
        (fault) => faults.push(fault),
      );
  }
  // What is done to one job of a chain changes the next, so there the order counts.
  const isChain = jobs.some(({ after }) => after.length > 0);
  await Promise.all(Array.from({ length: isChain ? 1 : AT_ONCE }, work));
  const [first] = changed;
  if (!first) throw faults[0];
  if (faults[0]) return toast(`${past} ${changed.length} of ${jobs.length} jobs. ${faults[0].message}`, 'bad');
  const link = <Link href={`/remote/${first.id}`}>job {shortId(first.id)}</Link>;
  toast(
    <>
      {past} {jobs.length > 1 ? counted(jobs.length, 'job') : link}.
    </>,
  );
}

function askToResubmit(jobs: Job[]): void {
  const agentJob = jobs.find(({ backend }) => backend !== 'shell');
  async function resubmit({ backend, model, cwd }: Values, { idempotencyKey }: Submission) {
    // A list has the newest first, and they are to be queued as they were.
    await forEach(jobs.toReversed(), 'Queued', (job) => {
      const choice = job.backend !== 'shell' && { backend, model };
      return client.jobs.retry(
        job.id,
        { ...choice, cwd: cwd?.trim() },
        { idempotencyKey: `${idempotencyKey}-${job.id}` },
      );
    });
    closeDialog();
  }
  showDialog(
    `Resubmit ${counted(jobs.length, 'job')}`,
    <Form id={`resubmit ${idsOf(jobs)}`} submit="Resubmit" onSubmit={resubmit}>
      <p>The task starts afresh, as a new job.</p>
      {agentJob && (
        <div className="fields">
          <ModelField name="model" backendField="backend" placeholder="The same" otherwise={agentJob.backend} />
          <BackendSelect name="backend" blank="The same" />
        </div>
      )}
      <FolderField name="cwd" placeholder="The same" />
    </Form>,
  );
}

function askToFail(jobs: Job[]): void {
  async function fail({ error }: Values) {
    await forEach(jobs, 'Failed', ({ id }) => client.jobs.patch(id, { status: 'failed', error }));
    closeDialog();
  }
  showDialog(
    `Mark ${counted(jobs.length, 'job')} failed`,
    <Form id={`fail ${idsOf(jobs)}`} submit="Mark failed" look="danger" onSubmit={fail}>
      <TextField name="error" label="Reason" hint="It goes on the record. An agent that is running is stopped." />
    </Form>,
  );
}

interface JobAction {
  label: string;
  icon: LucideIcon;
  fits: (job: Job, isAmongOthers: boolean) => boolean;
  perform: (jobs: [Job, ...Job[]]) => unknown;
  adminOnly?: true;
}

/** One job is cancelled at once. Several may be out of view, so they are counted and asked about. */
const cancel = (verb: string, past: string) => (jobs: Job[]) => {
  const cancelAll = () => forEach(jobs, past, ({ id }) => client.jobs.cancel(id));
  if (jobs.length === 1) return cancelAll();
  return confirm(verb, counted(jobs.length, 'job'), 'They end as cancelled, and can be resubmitted.', cancelAll);
};
const isLimited = ({ status }: Job) => status === 'rate_limited';

/** The first that fits a job is the one that its row offers. */
const ACTIONS: JobAction[] = [
  { label: 'Stop', icon: CircleStop, fits: ({ status }) => status === 'running', perform: cancel('Stop', 'Stopped') },
  {
    label: 'Retry now',
    icon: Play,
    fits: isLimited,
    perform: (jobs) => forEach(jobs, 'Queued', ({ id }) => client.jobs.resume(id)),
  },
  { label: 'Cancel retry', icon: Ban, fits: isLimited, perform: cancel('Cancel', 'Cancelled') },
  {
    label: 'Cancel',
    icon: Ban,
    fits: ({ status }) => status === 'pending' || status === 'scheduled',
    perform: cancel('Cancel', 'Cancelled'),
  },
  {
    label: 'Edit',
    icon: Pencil,
    fits: (job, isAmongOthers) => !isAmongOthers && isEditable(job),
    perform: ([job]) => askToEdit(job),
  },
  {
    label: 'Resubmit',
    icon: RotateCw,
    fits: ({ status, runId, errand, successorId }, isAmongOthers) =>
      isFinal(status) && !runId && !errand && !(isAmongOthers && successorId),
    perform: askToResubmit,
  },
  { label: 'Mark failed', icon: CircleX, fits: ({ status }) => !isFinal(status), perform: askToFail, adminOnly: true },
];

export function JobActions({ jobs }: { jobs: Job[] }) {
  const isAdmin = useIsAdmin();
  return ACTIONS.map(({ label, icon, fits, perform, adminOnly }) => {
    const [first, ...others] = jobs.filter((job) => fits(job, jobs.length > 1));
    if (!first || (adminOnly && !isAdmin)) return null;
    return (
      <ActionButton key={label} icon={icon} action={() => perform([first, ...others])}>
        {jobs.length > 1 ? `${label} (${others.length + 1})` : label}
      </ActionButton>
    );
  });
}

export function QuickAction({ job }: { job: Job }) {
  const action = ACTIONS.find(({ fits }) => fits(job, false));
  if (!action) return null;
  const { label, icon, perform } = action;
  return (
    <ActionButton
      key={label}
      look="quiet"
      icon={icon}
      aria-label={`${label}: ${job.title}`}
      action={() => perform([job])}
    >
      <span>{label}</span>
    </ActionButton>
  );
}

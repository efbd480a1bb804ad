// What can be done to jobs. Each action takes a list, and applies to those of them that are in a state for it.
import { Ban, CircleStop, CircleX, type LucideIcon, Play, RotateCw } from 'lucide-react';
import { Link } from 'wouter';
import { AGENT_BACKENDS, type AgentBackend } from '../../protocol/backends.ts';
import type { Job } from '../../protocol/job.ts';
import { isFinal } from '../../protocol/job-status.ts';
import { counted, shortId } from '../../protocol/text.ts';
import { client } from '../plane/client.ts';
import { useIsAdmin } from '../plane/sign-in.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { closeDialog, showDialog } from '../ui/dialog.tsx';
import { Select, TextField } from '../ui/field.tsx';
import { Form, type Submission, type Values } from '../ui/form.tsx';
import { toast } from '../ui/toasts.tsx';
import { usualModels } from './usual-models.ts';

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
  await Promise.all(Array.from({ length: AT_ONCE }, work));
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
  async function resubmit({ backend, model }: Values, { idempotencyKey }: Submission) {
    const choice = { backend: backend as AgentBackend | undefined, model };
    await forEach(jobs, 'Queued', (job) =>
      client.jobs.retry(job.id, job.backend === 'shell' ? {} : choice, {
        idempotencyKey: `${idempotencyKey}-${job.id}`,
      }),
    );
    closeDialog();
  }
  showDialog(
    `Resubmit ${counted(jobs.length, 'job')}`,
    <Form id={`resubmit ${idsOf(jobs)}`} submit="Resubmit" onSubmit={resubmit}>
      <p>The task starts afresh, as a new job.</p>
      {jobs.some(({ backend }) => backend !== 'shell') && (
        <div className="fields">
          <TextField name="model" label="Model" placeholder="The same" suggestions={usualModels()} />
          <Select name="backend" label="Backend" blank="The same" options={AGENT_BACKENDS} />
        </div>
      )}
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
  fits: (job: Job) => boolean;
  perform: (jobs: Job[]) => unknown;
  adminOnly?: true;
}

const cancel = (past: string) => (jobs: Job[]) => forEach(jobs, past, ({ id }) => client.jobs.cancel(id));
const isLimited = ({ status }: Job) => status === 'rate_limited';

/** The first that fits a job is the one that its row offers. */
const ACTIONS: JobAction[] = [
  { label: 'Stop', icon: CircleStop, fits: ({ status }) => status === 'running', perform: cancel('Stopped') },
  {
    label: 'Retry now',
    icon: Play,
    fits: isLimited,
    perform: (jobs) => forEach(jobs, 'Queued', ({ id }) => client.jobs.resume(id)),
  },
  { label: 'Cancel retry', icon: Ban, fits: isLimited, perform: cancel('Cancelled') },
  {
    label: 'Cancel',
    icon: Ban,
    fits: ({ status }) => status === 'pending' || status === 'scheduled',
    perform: cancel('Cancelled'),
  },
  { label: 'Resubmit', icon: RotateCw, fits: ({ status, runId }) => isFinal(status) && !runId, perform: askToResubmit },
  { label: 'Mark failed', icon: CircleX, fits: ({ status }) => !isFinal(status), perform: askToFail, adminOnly: true },
];

export function JobActions({ jobs }: { jobs: Job[] }) {
  const isAdmin = useIsAdmin();
  return ACTIONS.map(({ label, icon, fits, perform, adminOnly }) => {
    const fitting = jobs.filter(fits);
    if (fitting.length === 0 || (adminOnly && !isAdmin)) return null;
    return (
      <ActionButton key={label} icon={icon} action={() => perform(fitting)}>
        {jobs.length > 1 ? `${label} (${fitting.length})` : label}
      </ActionButton>
    );
  });
}

export function QuickAction({ job }: { job: Job }) {
  const action = ACTIONS.find(({ fits }) => fits(job));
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

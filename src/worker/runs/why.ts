// What a run is waiting for, and what would move it on.
import { quoted } from '../../protocol/fields.ts';
import type { Why } from '../../protocol/job.ts';
import { shortId } from '../../protocol/text.ts';
import { type Situation, why } from '../dispatch/why.ts';
import type { JobRow } from '../jobs/schema.ts';
import { iso } from '../time.ts';
import { whyNoRunner } from './placement.ts';
import type { RunRow, StepRow } from './schema.ts';

/** What a job may be waiting for without needing a person. */
const PASSING = [
  'running',
  'starting',
  'scheduled',
  'runner_busy',
  'folder_busy',
  'rate_limited',
  'cooldown',
  'reserve',
];

type Words = [code: string, summary: string, fix: string | null];

function whyStep(step: StepRow, job: JobRow | undefined, situation: Situation): Words {
  const post = `bifrost task:post ${shortId(step.runId)} ${step.id} --status`;
  const key = quoted(step.key);
  if (step.kind === 'breakpoint') {
    return [
      'breakpoint',
      `It waits for approval of ${key}: ${step.title}`,
      `To approve: ${post} ok\nTo reject: ${post} error`,
    ];
  }
  if (!job)
    return ['sleep', `It sleeps at ${key} until ${iso(step.wakeAt ?? situation.now)}.`, `To go on now: ${post} ok`];
  const { code, summary, fix } = why(job, situation);
  return [
    PASSING.includes(code) ? 'task' : 'task_stuck',
    `It waits for the task ${key}, job ${shortId(job.id)}. ${summary}`,
    [fix, `To give the task up: ${post} error`].filter(Boolean).join('\n'),
  ];
}

function whyLive(run: RunRow, pending: StepRow[], jobs: JobRow[], situation: Situation): Words {
  const reasons = pending.map((step) =>
    whyStep(
      step,
      jobs.find(({ id }) => id === step.jobId),
      situation,
    ),
  );
  const reason = reasons.find(([code]) => code === 'breakpoint' || code === 'task_stuck') ?? reasons[0];
  if (reason) {
    const [code, summary, fix] = reason;
    return [code, run.pendingSteps > 1 ? `${summary}\nIt has ${run.pendingSteps} steps pending.` : summary, fix];
  }
  if (run.state === 'waiting' || !run.lease.holder) return ['starting', 'Its process is about to be loaded.', null];
  const summary = `Its process is in its own code or a hook on ${run.runnerName}, since ${iso(run.updatedAt)}.`;
  return ['running', summary, `If it never gets further: bifrost run:cancel ${shortId(run.id)}`];
}

/** `jobs` are those of the `pending` steps. */
export function whyRun(run: RunRow, pending: StepRow[], jobs: JobRow[], situation: Situation): Why {
  const because = (...[code, summary, fix]: Words): Why => ({ code, summary, fix, runner: run.runnerName });
  const iterate = `bifrost run:iterate ${shortId(run.id)}`;
  if (run.state === 'completed') return because('completed', 'It is completed.', null);
  if (run.state === 'cancelled') return because('cancelled', 'It was cancelled.', null);
  if (run.state === 'failed') return because('failed', `It failed: ${run.error}`, `To go on from there: ${iterate}`);
  if (run.paused) {
    const summary = `It is paused: ${run.entry}, or a file that it imports, has changed since the run began.`;
    return because('process_changed', summary, `To go on with the new code: ${iterate}`);
  }
  return whyNoRunner(run, situation.runners) ?? because(...whyLive(run, pending, jobs, situation));
}

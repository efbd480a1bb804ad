// What a run is waiting for, and what would move it on.
import { quoted } from '../../protocol/fields.ts';
import type { Why } from '../../protocol/job.ts';
import { needsPerson } from '../../protocol/runs/api.ts';
import { shortId } from '../../protocol/text.ts';
import { because, type Situation, why } from '../dispatch/why.ts';
import { iterateCommand } from '../jobs/advice.ts';
import type { JobRow } from '../jobs/schema.ts';
import { iso } from '../time.ts';
import { whyNoRunner } from './placement.ts';
import type { RunRow, StepRow } from './schema.ts';

/** What a job may be waiting for without needing a person. */
const PASSING = [
  'running',
  'done',
  'starting',
  'scheduled',
  'runner_busy',
  'folder_busy',
  'rate_limited',
  'cooldown',
  'reserve',
];

/** `job` is that of a task. */
export function whyStep(step: StepRow, job: JobRow | undefined, situation: Situation): Why {
  const post = `bifrost task:post ${shortId(step.runId)} ${step.id} --status`;
  const key = quoted(step.key);
  if (step.kind === 'breakpoint') {
    const feedback = step.returnsRejection ? ' --error "What to change"' : '';
    const fix = `To approve: ${post} ok\nTo reject: ${post} error${feedback}`;
    return because('breakpoint', `It waits for approval of ${key}: ${step.title}`, fix);
  }
  if (!job) {
    return because(
      'sleep',
      `It sleeps at ${key} until ${iso(step.wakeAt ?? situation.now)}.`,
      `To go on now: ${post} ok`,
    );
  }
  const { code, summary, fix, runner } = why(job, situation);
  const isPassing = PASSING.includes(code) && (code !== 'rate_limited' || job.wakeAt !== null);
  return because(
    isPassing ? 'task' : 'task_stuck',
    `It waits for the task ${key}, job ${shortId(job.id)}. ${summary}`,
    [fix, `To give the task up: ${post} error`].filter(Boolean).join('\n'),
    runner,
  );
}

function whyLive(run: RunRow, reasons: Why[]): Why {
  const reason = reasons.find(needsPerson) ?? reasons[0];
  if (reason) {
    const more = run.pendingSteps > 1 ? `\nIt has ${run.pendingSteps} steps pending.` : '';
    return { ...reason, summary: reason.summary + more };
  }
  if (run.state === 'waiting' || !run.lease.holder) return because('starting', 'Its process is about to be loaded.');
  const summary = `Its process is in its own code or a hook on ${run.runnerName}, since ${iso(run.updatedAt)}.`;
  return because('running', summary, `If it never gets further: bifrost run:cancel ${shortId(run.id)}`);
}

function whyHalted(run: RunRow): Why | undefined {
  const iterate = iterateCommand(run.id);
  if (run.state === 'completed') return because('completed', 'It is completed.');
  if (run.state === 'cancelled') return because('cancelled', 'It was cancelled.');
  if (run.state === 'failed') return because('failed', `It failed: ${run.error}`, `To go on from there: ${iterate}`);
  if (!run.paused) return undefined;
  const summary = `It is paused: ${run.entry}, or a file that it imports, has changed since the run began.`;
  return because('process_changed', summary, `To go on with the new code: ${iterate}`);
}

/** `reasons` are those of its pending steps. */
export function whyRun(run: RunRow, reasons: Why[], { runners }: Situation): Why {
  const halted = whyHalted(run);
  const noRunner = halted ? undefined : whyNoRunner(run, runners);
  return noRunner ?? { ...(halted ?? whyLive(run, reasons)), runner: run.runnerName };
}

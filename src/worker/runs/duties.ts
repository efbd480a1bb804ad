// What the coordinator does for runs of its own accord: it ends sleeps, turns jobs' endings into results, and gives leases.
import type { EventData } from '../../protocol/runs/journal.ts';
import { shortId } from '../../protocol/text.ts';
import type { Cycle } from '../engine/cycle.ts';
import type { Duty } from '../engine/duty.ts';
import { followUpOf } from '../jobs/descendants.ts';
import { onJobsEnded } from '../jobs/endings.ts';
import type { JobRow } from '../jobs/schema.ts';
import { createJob } from '../jobs/submit.ts';
import { type RunBook, runsOf } from './book.ts';
import { happeningOf } from './chain.ts';
import { grantLeases, pushRunNews } from './orders.ts';
import type { RunRow, StepRow } from './schema.ts';
import { resolveStep } from './steps.ts';
import { dueSleeps, eventsAt, isPendingTask, sleepTimer, stepsOfJobs } from './store.ts';
import { answerRule, valueOfJob } from './tasks.ts';

const SLEEPS_AT_ONCE = 200;

type Definition = EventData['EFFECT_REQUESTED'];

export const endSleeps = sleepTimer.duty('end the sleeps of runs', async (cycle) => {
  const book = runsOf(cycle);
  await book.readAwake();
  const { due, nextWakeAt } = await dueSleeps(cycle.db, cycle.now, SLEEPS_AT_ONCE);
  await book.read(due.map(({ runId }) => runId));
  for (const step of due.map(book.adoptStep)) {
    const run = book.known(step.runId);
    if (run && step.status === 'pending') resolveStep(book, run, step, { status: 'ok' });
  }
  return due.length === SLEEPS_AT_ONCE ? cycle.now : nextWakeAt;
});

/** What was asked for, by effect id, of those steps that have a schema. */
export async function schemaRequests(cycle: Cycle, steps: StepRow[]): Promise<Map<string, Definition>> {
  const places = steps
    .filter(({ hasSchema }) => hasSchema)
    .map((step): [string, number] => [step.runId, step.requestSeq]);
  const rows = places.length > 0 ? await eventsAt(cycle.db, places) : [];
  return new Map(
    rows.map(happeningOf).flatMap(({ type, data }) => (type === 'EFFECT_REQUESTED' ? [[data.effectId, data]] : [])),
  );
}

export const resolveRunTasks = onJobsEnded(
  'give runs the results of their tasks',
  isPendingTask,
  async (cycle, ended) => {
    const jobs = new Map(ended.filter(({ runId }) => runId !== null).map((job) => [job.id, job]));
    if (jobs.size === 0) return;
    const book = runsOf(cycle);
    for (const row of await stepsOfJobs(cycle.db, [...jobs.keys()])) book.adoptStep(row);
    const steps = [...book.steps.values()].filter(({ status, jobId }) => status === 'pending' && jobs.has(jobId ?? ''));
    await book.read(steps.map(({ runId }) => runId));
    const requests = await schemaRequests(cycle, steps);
    for (const step of steps) {
      const [run, job] = [book.known(step.runId), jobs.get(step.jobId ?? '')];
      if (run && job) settleTask(book, run, step, job, requests.get(step.id));
    }
  },
);

function settleTask(book: RunBook, run: RunRow, step: StepRow, job: JobRow, request?: Definition): void {
  const fail = (what: string) =>
    resolveStep(book, run, step, { status: 'error', error: `Job ${shortId(job.id)} ${what}` });
  const result = request && job.status === 'done' ? valueOfJob(job, request.schema) : { value: undefined };
  if (job.status === 'cancelled') fail('was cancelled.');
  else if (job.status === 'failed') fail(`failed (${job.errorKind}): ${job.error}`);
  else if (result.error === undefined) resolveStep(book, run, step, { status: 'ok', value: result.value });
  else if (!request?.retries || job.backend === 'shell')
    fail(`gave a result that misses the task's schema. ${result.error}`);
  else {
    const reason = `The answer misses the schema. ${result.error}`;
    const followUp = followUpOf(job, { prompt: `${reason}\n\nAnswer again. ${answerRule(request.schema)}` });
    const { id: jobId } = createJob(book.cycle, { ...followUp, title: job.title, runId: run.id });
    book.append(run, { type: 'EFFECT_REQUESTED', data: { ...request, jobId, retries: request.retries - 1, reason } });
  }
}

export const dispatchRuns: Duty = {
  name: 'give runs to runners',
  phase: 'dispatch',
  perform(cycle) {
    const book = runsOf(cycle);
    const changedBefore = book.changed.size;
    grantLeases(book);
    cycle.afterCommit(() => pushRunNews(book));
    return book.changed.size > changedBefore;
  },
};

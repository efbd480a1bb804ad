import type { Duty } from '../engine/duty.ts';
import { onJobsEnded } from '../jobs/endings.ts';
import { runsOf } from './book.ts';
import { grantLeases, pushRunNews } from './orders.ts';
import { settleTasks } from './results.ts';
import { resolveStep } from './steps.ts';
import { dueSteps, isPendingTask, stepsOfJobs, stepTimer } from './store.ts';

const STEPS_AT_ONCE = 200;

export const wakeSteps = stepTimer.duty('end the sleeps of runs', async (cycle) => {
  const book = runsOf(cycle);
  await book.readAwake();
  const { due, nextWakeAt } = await dueSteps(cycle.db, cycle.now, STEPS_AT_ONCE);
  await book.read(due.map(({ runId }) => runId));
  const steps = due.map(book.adoptStep);
  for (const step of steps) {
    const run = book.known(step.runId);
    if (step.kind === 'task') book.wakeStep(step, null);
    else if (run && step.status === 'pending') resolveStep(book, run, step, { status: 'ok' });
  }
  await settleTasks(
    book,
    steps.filter(({ kind }) => kind === 'task'),
  );
  return due.length === STEPS_AT_ONCE ? cycle.now : nextWakeAt;
});

export const resolveRunTasks = onJobsEnded(
  'give runs the results of their tasks',
  isPendingTask,
  async (cycle, ended) => {
    const jobIds = new Set(ended.flatMap(({ id, runId }) => (runId === null ? [] : id)));
    if (jobIds.size === 0) return;
    const book = runsOf(cycle);
    for (const row of await stepsOfJobs(cycle.db, [...jobIds])) book.adoptStep(row);
    await settleTasks(
      book,
      [...book.steps.values()].filter(({ jobId }) => jobIds.has(jobId ?? '')),
    );
  },
);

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

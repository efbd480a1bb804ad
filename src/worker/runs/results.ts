// From the end of a task's job to the task's result. An answer is held against its schema outside the coordinator.
import { failedText, isFinal } from '../../protocol/job-status.ts';
import type { EventData } from '../../protocol/runs/journal.ts';
import { shortId } from '../../protocol/text.ts';
import type { Cycle } from '../engine/cycle.ts';
import { coordinatorOf } from '../engine/stub.ts';
import { asProblem } from '../failure.ts';
import { jobsOf } from '../jobs/book.ts';
import { followUpOf } from '../jobs/descendants.ts';
import type { JobRow } from '../jobs/schema.ts';
import { createJob } from '../jobs/submit.ts';
import { type RunBook, runsOf } from './book.ts';
import { type Mismatch, schemaMismatch } from './json-schema.ts';
import type { RunRow, StepRow } from './schema.ts';
import { resolveStep } from './steps.ts';
import { schemaRequests, stepsWithIds } from './store.ts';
import { answerOf, answerRule } from './tasks.ts';

/** A check whose verdict never comes, as when the coordinator is evicted, is begun again after this long. */
const RECHECK_MS = 30_000;

type Request = EventData['EFFECT_REQUESTED'];

interface Task {
  run: RunRow;
  step: StepRow;
  job: JobRow;
}

/** Those of the steps that are pending, and whose jobs have ended. */
async function endedTasks(book: RunBook, steps: StepRow[]): Promise<Task[]> {
  await book.read(steps.map(({ runId }) => runId));
  await jobsOf(book.cycle).findAll(steps.flatMap(({ jobId }) => jobId ?? []));
  return steps.flatMap((step) => {
    const [run, job] = [book.known(step.runId), book.job(step.jobId)];
    return run && job && step.status === 'pending' && isFinal(job.status) ? { run, step, job } : [];
  });
}

function failTask(book: RunBook, { run, step, job }: Task, what: string): void {
  resolveStep(book, run, step, { status: 'error', error: `Job ${shortId(job.id)} ${what}` });
}

export async function settleTasks(book: RunBook, steps: StepRow[]): Promise<void> {
  const tasks = await endedTasks(book, steps);
  const requests = await schemaRequests(book.cycle.db, steps);
  for (const task of tasks) {
    const { run, step, job } = task;
    const request = requests.get(step.id);
    if (job.status === 'cancelled') failTask(book, task, 'was cancelled.');
    else if (job.status === 'failed') failTask(book, task, `${failedText(job)}: ${job.error}`);
    else if (request) checkAnswer(book, task, request);
    else resolveStep(book, run, step, { status: 'ok' });
  }
}

function checkAnswer(book: RunBook, task: Task, request: Request): void {
  const answer = answerOf(task.job);
  if (answer.error !== undefined) {
    refuseAnswer(book, task, request, { reason: answer.error, isFinal: false });
    return;
  }
  const { cycle } = book;
  const { loop } = cycle;
  const { value } = answer;
  const takeVerdict = (mismatch: Mismatch | undefined) => async (later: Cycle) => {
    const laterBook = runsOf(later);
    const steps = (await stepsWithIds(later.db, [task.step.id])).map(laterBook.adoptStep);
    const [same] = await endedTasks(laterBook, steps);
    if (same?.job.id !== task.job.id || same.step.status !== 'pending') return;
    if (mismatch) refuseAnswer(laterBook, same, request, mismatch);
    else resolveStep(laterBook, same.run, same.step, { status: 'ok', value });
  };
  book.wakeStep(task.step, cycle.now + RECHECK_MS);
  cycle.afterCommit(() =>
    coordinatorOf(loop.env, loop.features)
      .compute(schemaMismatch, value, request.schema)
      .catch(failedCheck)
      .then((mismatch) => loop.run(takeVerdict(mismatch)))
      .catch(asProblem),
  );
}

/** A check that breaks its object, as by using up its memory, would do so each time. */
function failedCheck(error: Error & { retryable?: boolean }): Mismatch {
  if (error.retryable) throw error;
  return { reason: `It could not be checked (${error.message}). Make the schema simpler.`, isFinal: true };
}

function refuseAnswer(book: RunBook, task: Task, request: Request, mismatch: Mismatch): void {
  const { run, job } = task;
  if (mismatch.isFinal || !request.retries || job.backend === 'shell') {
    failTask(book, task, `gave a result that misses the task's schema. ${mismatch.reason}`);
    return;
  }
  const reason = `The answer misses the schema. ${mismatch.reason}`;
  const followUp = followUpOf(job, { prompt: `${reason}\n\nAnswer again. ${answerRule(request.schema)}` });
  const { id: jobId } = createJob(book.cycle, {
    ...followUp,
    title: job.title,
    runId: run.id,
    createdBy: run.createdBy,
  });
  book.append(run, { type: 'EFFECT_REQUESTED', data: { ...request, jobId, retries: request.retries - 1, reason } });
}

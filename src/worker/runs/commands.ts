// What a user can do to a run. Each command gives the run's id, and the route reads the rest from D1.
import { isPlainObject, quoted } from '../../protocol/fields.ts';
import { problem } from '../../protocol/problem.ts';
import { type IterateRequest, isLive, type RunRequest, type TaskResult } from '../../protocol/runs/api.ts';
import { cutEnd, shortId } from '../../protocol/text.ts';
import type { Cycle } from '../engine/cycle.ts';
import { jobsOf } from '../jobs/book.ts';
import { type Idempotency, requireSameRequest } from '../jobs/idempotency.ts';
import { randomHex, sha256 } from '../secrets.ts';
import { topicsOf } from '../streams/topics.ts';
import { runsOf } from './book.ts';
import { foldJournal, RESTORE } from './journal.ts';
import { folderOfEntry } from './placement.ts';
import type { StepRow } from './schema.ts';
import { newRun, stepsToReopen } from './state.ts';
import { cancelPending, failRun, resolveStep } from './steps.ts';
import { findRun, findStep, unsuccessfulSteps, wholeJournal } from './store.ts';

export async function createRun(cycle: Cycle, request: RunRequest, idempotency?: Idempotency): Promise<string> {
  const book = runsOf(cycle);
  // The id follows from the key, so a repeated request finds its run.
  const id = idempotency ? (await sha256(`${idempotency.tokenId}:${idempotency.key}`)).slice(0, 16) : randomHex(8);
  if (idempotency) await book.read([id]);
  const earlier = book.known(id);
  if (earlier && idempotency) requireSameRequest(idempotency, earlier.bodyHash);
  if (earlier) return id;
  const { cwd, inputs = {}, ...named } = request;
  const data = { ...named, folder: cwd ?? folderOfEntry(request.entry), inputs };
  book.append(
    { ...newRun(id, { ...data, by: cycle.by }, cycle.now), bodyHash: idempotency?.bodyHash ?? null },
    { type: 'RUN_CREATED', data },
  );
  return id;
}

export async function cancelRun(cycle: Cycle, id: string): Promise<string> {
  const book = runsOf(cycle);
  const run = await book.find(id);
  await book.readPending(run);
  if (run.state === 'completed')
    throw problem('conflict', `Run ${shortId(run.id)} is completed, so there is nothing to cancel.`);
  if (run.state === 'cancelled') return run.id;
  cancelPending(book, run);
  book.append(run, { type: 'RUN_CANCELLED', data: {} });
  book.changeLease(run, {}, run.lease.holder !== null);
  return run.id;
}

export async function iterateRun(cycle: Cycle, id: string, { iteration }: IterateRequest): Promise<string> {
  const book = runsOf(cycle);
  const run = await book.find(id);
  for (const row of await unsuccessfulSteps(cycle.db, run.id)) book.adoptStep(row);
  if (run.state === 'cancelled') {
    throw problem(
      'conflict',
      `Run ${shortId(run.id)} was cancelled, which is final. Start another: bifrost run:create`,
    );
  }
  if (run.state === 'completed') return run.id;
  const reopened = stepsToReopen(run, book.stepsOf(run)).map((step) => ({ effectId: step.id, key: step.key }));
  if (run.state !== 'failed' && !run.paused && reopened.length === 0) return run.id;
  book.append(run, { type: 'RUN_RESUMED', data: { reopened, iteration } });
  book.changeLease(run, { holder: null, crashes: 0, declinedBy: [] });
  return run.id;
}

/** Babysitter's way to reject a breakpoint is `ok` with `approved: false`. */
const isSuccess = ({ kind }: StepRow, { status, value }: TaskResult): boolean =>
  status === 'ok' && !(kind === 'breakpoint' && (isPlainObject(value) ? value.approved : value) === false);

function postedError(step: StepRow, { error, value }: TaskResult): string {
  const reason = error ?? (value === undefined ? '' : cutEnd(JSON.stringify(value), 2000));
  const what = step.kind === 'breakpoint' ? 'was rejected' : 'was given up with task:post';
  return `The ${step.kind} ${quoted(step.key)} ${what}${reason ? `: ${reason}` : '.'}`;
}

/** The process gets the person's words, whichever field they came in. */
function withFeedback({ error, value }: TaskResult): unknown {
  if (error === undefined) return value;
  return { feedback: error, ...(isPlainObject(value) && value) };
}

export async function postResult(cycle: Cycle, id: string, name: string, result: TaskResult): Promise<StepRow> {
  const book = runsOf(cycle);
  const run = await book.find(id);
  const step = book.adoptStep(await findStep(cycle.db, run.id, name));
  const isOk = isSuccess(step, result);
  const rejects = step.kind === 'breakpoint' && !isOk && !step.returnsRejection;
  if (rejects) await book.readPending(run);
  else if (step.jobId) await jobsOf(cycle).findAll([step.jobId]);

  if (step.status === (isOk ? 'completed' : 'failed')) return step;
  if (step.status !== 'pending') {
    const next = run.state === 'failed' ? ` To go on with the run: bifrost run:iterate ${shortId(run.id)}` : '';
    throw problem(
      'conflict',
      `The ${step.kind} ${quoted(step.key)} is already ${step.status}, and a result stands.${next}`,
    );
  }
  const value = step.returnsRejection && !isOk ? withFeedback(result) : result.value;
  const error = isOk ? undefined : postedError(step, result);
  resolveStep(book, run, step, { status: isOk ? 'ok' : 'error', value, error, posted: true });
  if (rejects && error) {
    cancelPending(book, run);
    if (isLive(run.state)) failRun(book, run, error, [step.id]);
  }
  return step;
}

export async function rebuildRun(cycle: Cycle, id: string): Promise<string> {
  const book = runsOf(cycle);
  // Not `book.find`, which would fail a run whose state is only behind its journal.
  const run = book.adopt(await findRun(cycle.db, id));
  const folded = await foldJournal({ ...run }, wholeJournal(cycle.db, run.id), Infinity);
  if (book.news.has(run)) throw problem('unavailable', 'The run moved on while it was being rebuilt. Try again.');
  if ('problem' in folded) throw problem('conflict', `${folded.problem} No state can be built from that. ${RESTORE}`);
  Object.assign(run, folded.run, { lease: run.lease });
  book.replaceSteps(run, folded.steps.values());
  book.changeLease(run, {}, run.awake || isLive(run.state));
  topicsOf(cycle).add('runs');
  return run.id;
}

// How a step begins and ends, and how a run ends.
import { quoted } from '../../protocol/fields.ts';
import { isFinal } from '../../protocol/job-status.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { StepRequest } from '../../protocol/runs/exchange.ts';
import { isVeto } from '../../protocol/runs/hooks.ts';
import type { EventData, StepKind } from '../../protocol/runs/journal.ts';
import { RUN_LIMITS } from '../../protocol/runs/limits.ts';
import { cutEnd, cutMiddle, jsonBytes, shellWord, shortId } from '../../protocol/text.ts';
import { backendFaults, backendsIn } from '../fleet/known-backends.ts';
import { jobsOf } from '../jobs/book.ts';
import { createJob } from '../jobs/submit.ts';
import { cancel } from '../jobs/transitions.ts';
import { notify } from '../notifications/outbox.ts';
import { type News, newsText } from '../notifications/wording.ts';
import { iso } from '../time.ts';
import type { RunBook } from './book.ts';
import type { RunRow, StepRow } from './schema.ts';
import { stepTimer } from './store.ts';
import { DEFAULT_RETRIES, taskRequest } from './tasks.ts';

type Result = Pick<EventData['EFFECT_RESOLVED'], 'status' | 'value' | 'error' | 'posted'>;
type Definition = Omit<EventData['EFFECT_REQUESTED'], 'effectId' | 'key' | 'kind' | 'afterSeq'>;

/** A job that is still going is stopped, since nobody waits for it any more. */
export function resolveStep(book: RunBook, run: RunRow, step: StepRow, result: Result): void {
  const { cycle } = book;
  const { id: effectId, key, kind } = step;
  const job = book.job(step.jobId);
  if (job && !isFinal(job.status)) {
    const reason = result.posted ? 'A result was posted for its task.' : `Its run, ${shortId(run.id)}, has ended.`;
    cancel(cycle, job, reason);
  }
  const data = {
    effectId,
    key,
    kind,
    jobId: step.jobId ?? undefined,
    durationMs: cycle.now - step.requestedAt,
    ...result,
  };
  book.append(run, { type: 'EFFECT_RESOLVED', data }, job && jsonBytes(jobsOf(cycle).record(job)));
}

export function requestStep(book: RunBook, run: RunRow, effectId: string, request: StepRequest): void {
  const { cycle } = book;
  const { key, afterSeq, fingerprint } = request;
  const earlier = book.steps.get(effectId);
  if (earlier && !earlier.reopened) return;
  if (!earlier && run.steps >= RUN_LIMITS.steps) {
    const error = `A run can have ${RUN_LIMITS.steps} steps and log lines, and ${quoted(key)} is one more. Split the work into several runs.`;
    failRun(book, run, error);
    return;
  }
  const begin = (kind: StepKind, definition: Definition, result?: Result) => {
    book.append(run, { type: 'EFFECT_REQUESTED', data: { effectId, key, kind, afterSeq, fingerprint, ...definition } });
    const step = book.steps.get(effectId);
    if (step && result) resolveStep(book, run, step, result);
  };

  switch (request.type) {
    case 'task': {
      const { schema, retries = DEFAULT_RETRIES } = request;
      const draft = taskRequest(request.job, schema, run);
      const error = draft.error ?? backendFaults(cycle, backendsIn(draft.value.payload))[0]?.message;
      if (error !== undefined) begin('task', { title: key }, { status: 'error', error });
      else if (draft.error === undefined) {
        const title = cutEnd(`${run.processId}: ${key}`, LIMITS.titleChars);
        const job = createJob(cycle, { title, ...draft.value, runId: run.id, createdBy: run.createdBy });
        begin('task', { title: job.title, jobId: job.id, ...(schema !== undefined && { schema, retries }) });
      }
      break;
    }
    case 'breakpoint':
      begin('breakpoint', {
        title: request.question,
        inputs: request.context,
        returnsRejection: request.returnsRejection,
      });
      notify(cycle, runNews('approval_needed', run, request.question, effectId));
      break;
    case 'sleep':
    case 'sleepUntil': {
      const wakeAt = request.type === 'sleep' ? cycle.now + Math.ceil(request.ms) : Date.parse(request.time);
      begin('sleep', { title: `until ${iso(wakeAt)}`, wakeAt: iso(wakeAt) });
      stepTimer.dueBy(cycle, Math.max(wakeAt, cycle.now));
      break;
    }
    case 'now':
      begin('now', { title: iso(cycle.now) }, { status: 'ok', value: iso(cycle.now) });
      break;
    case 'hook': {
      const { name, payload, outcomes } = request;
      const veto = outcomes.find(isVeto);
      const error = veto && `The ${name} hook ${veto.path} vetoed. ${veto.reason}`;
      begin('hook', { title: name, inputs: payload }, { status: veto ? 'error' : 'ok', value: outcomes, error });
      break;
    }
    case 'log':
      book.append(run, { type: 'PROCESS_LOG', data: { key, message: request.message, data: request.data } });
  }
}

/** Takes `readPending` first. */
export function cancelPending(book: RunBook, run: RunRow): void {
  const pending = book.stepsOf(run).filter(({ status }) => status === 'pending');
  for (const step of pending) resolveStep(book, run, step, { status: 'cancelled' });
}

/** Takes `readPending` first. */
export function completeRun(book: RunBook, run: RunRow, output: unknown = null): void {
  cancelPending(book, run);
  book.append(run, { type: 'RUN_COMPLETED', data: { output } });
  const text = output === null ? '' : cutEnd(JSON.stringify(output), LIMITS.previewChars);
  notify(book.cycle, runNews('run_completed', run, text));
}

/** Its other tasks go on, so that `run:iterate` finds them done. */
export function failRun(book: RunBook, run: RunRow, message: string, effectIds: string[] = []): void {
  const error = cutMiddle(message, LIMITS.errorChars);
  book.append(run, { type: 'RUN_FAILED', data: { error, effectIds } });
  notify(book.cycle, runNews('run_failed', run, error));
}

/** `text` is the question, the output or the error. */
function runNews(
  event: 'approval_needed' | 'run_completed' | 'run_failed',
  { id: runId, processId }: RunRow,
  text: string,
  effectId?: string,
): News {
  const advice =
    event === 'approval_needed' && effectId
      ? `Approve with: bifrost task:post ${runId} ${shellWord(effectId)} --status ok`
      : `See: bifrost run:status ${runId}`;
  const item = event === 'run_completed' ? undefined : runId;
  return { type: event, data: { text: newsText(processId, text, advice), run: { id: runId, effectId }, item } };
}

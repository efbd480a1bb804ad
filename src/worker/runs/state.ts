// A run's state is a fold over its journal. The coordinator and `run:rebuild` both apply events with this.
import { isLive } from '../../protocol/runs/api.ts';
import type { EventData, Happening } from '../../protocol/runs/journal.ts';
import { cutEnd } from '../../protocol/text.ts';
import type { RunRow, StepRow } from './schema.ts';

export type Placed = Happening & { seq: number; at: number };

export const needsProcess = (run: RunRow): boolean => isLive(run.state) && !run.paused;

/** Text as a column gives it back. */
const storable = (text: string): string => text.toWellFormed().replaceAll('\0', '');

const STEP_ERROR_CHARS = 2000;

export function newRun(id: string, created: EventData['RUN_CREATED'] & { by?: string | null }, at: number): RunRow {
  return {
    id,
    processId: created.processId,
    state: 'waiting',
    entry: storable(created.entry),
    exportName: created.exportName ?? null,
    folder: storable(created.folder),
    runnerName: created.runner ?? null,
    iteration: 0,
    sourceHash: null,
    paused: false,
    steps: 0,
    pendingSteps: 0,
    progressSeq: 0,
    endSeq: null,
    error: null,
    failedSteps: [],
    eventCount: 0,
    headHash: '',
    createdAt: at,
    updatedAt: at,
    completedAt: null,
    awake: true,
    lease: { number: 0, holder: null, taken: 0, hookedSeq: 0, crashes: 0, declinedBy: [] },
    bodyHash: null,
    createdBy: created.by ?? null,
    tasks: created.tasks ?? null,
    runsDir: created.runsDir === undefined ? null : storable(created.runsDir),
    dismissedSeq: null,
  };
}

function request(
  run: RunRow,
  steps: Map<string, StepRow>,
  data: EventData['EFFECT_REQUESTED'],
  seq: number,
  at: number,
): StepRow {
  const earlier = steps.get(data.effectId);
  if (!earlier) run.steps += 1;
  if (earlier?.status !== 'pending') run.pendingSteps += 1;
  run.progressSeq = Math.max(run.progressSeq, data.afterSeq);
  const step: StepRow = Object.assign(earlier ?? {}, {
    id: data.effectId,
    runId: run.id,
    key: data.key,
    kind: data.kind,
    status: 'pending' as const,
    title: storable(data.title),
    jobId: data.jobId ?? null,
    wakeAt: data.wakeAt === undefined ? null : Date.parse(data.wakeAt),
    attempt: (earlier?.attempt ?? 0) + 1,
    hasSchema: data.schema !== undefined,
    returnsRejection: data.returnsRejection ?? false,
    reopened: false,
    posted: false,
    error: null,
    firstSeq: earlier?.firstSeq ?? seq,
    requestSeq: seq,
    resultSeq: null,
    requestedAt: at,
    resolvedAt: null,
  });
  steps.set(step.id, step);
  return step;
}

const STEP_STATUS = { ok: 'completed', error: 'failed', cancelled: 'cancelled' } as const;

function change(run: RunRow, steps: Map<string, StepRow>, { type, data, seq, at }: Placed): StepRow[] {
  const changeRun = (fields: Partial<RunRow>) => Object.assign(run, fields);
  const changeStep = (id: string, fields: Partial<StepRow>) => {
    const step = steps.get(id);
    return step ? [Object.assign(step, fields)] : [];
  };
  const ended = { endSeq: seq, completedAt: at, paused: false };
  switch (type) {
    case 'EFFECT_REQUESTED':
      return [request(run, steps, data, seq, at)];
    case 'EFFECT_RESOLVED':
      run.pendingSteps -= 1;
      return changeStep(data.effectId, {
        status: STEP_STATUS[data.status],
        error: data.error === undefined ? null : storable(cutEnd(data.error, STEP_ERROR_CHARS)),
        posted: data.posted ?? false,
        wakeAt: null,
        resultSeq: seq,
        resolvedAt: at,
      });
    case 'RUN_RESUMED':
      changeRun({ state: 'waiting', sourceHash: null, paused: false });
      changeRun({ endSeq: null, completedAt: null, error: null, failedSteps: [] });
      if (data.iteration !== undefined) run.iteration = Math.max(run.iteration, data.iteration - 1);
      return data.reopened.flatMap(({ effectId }) => changeStep(effectId, { reopened: true }));
    case 'PROCESS_LOADED':
      changeRun({ runnerName: data.runner, iteration: data.iteration, sourceHash: data.sourceHash });
      break;
    case 'PROCESS_LOG':
      run.steps += 1;
      break;
    case 'RUN_PAUSED':
      run.paused = true;
      break;
    case 'RUN_COMPLETED':
      changeRun({ ...ended, state: 'completed' });
      break;
    case 'RUN_FAILED':
      changeRun({ ...ended, state: 'failed', error: storable(data.error), failedSteps: data.effectIds });
      break;
    case 'RUN_CANCELLED':
      changeRun({ ...ended, state: 'cancelled' });
  }
  return [];
}

/** Changes `run`, and gives the steps that it changed. `steps` must have those that the event names. */
export function applyEvent(run: RunRow, steps: Map<string, StepRow>, event: Placed): StepRow[] {
  const changed = change(run, steps, event);
  run.eventCount = event.seq;
  run.updatedAt = event.at;
  const isWaiting = run.paused || run.sourceHash === null || run.pendingSteps > 0;
  if (isLive(run.state)) run.state = isWaiting ? 'waiting' : 'running';
  return changed;
}

/**
 * The steps that `run:iterate` has done again: the one that the run failed of, and those that failed since the process
 * last went on. A failure that it caught and went on from stands. While the run is live, only a step that a person gave up counts.
 */
export const stepsToReopen = (run: RunRow, steps: StepRow[]): StepRow[] => {
  const blamed = new Set(run.failedSteps);
  return steps.filter(
    (step) =>
      (step.status === 'failed' || step.status === 'cancelled') &&
      !step.reopened &&
      (run.state === 'failed' || (step.posted && !step.returnsRejection)) &&
      (blamed.has(step.id) || (step.resultSeq ?? 0) > run.progressSeq),
  );
};

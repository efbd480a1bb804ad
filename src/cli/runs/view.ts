// Runs and their steps in words.
import type { ListedRun, Run, RunDetail, RunState, Task } from '../../protocol/runs/api.ts';
import { eventSummary, type RunEvent, type StepStatus } from '../../protocol/runs/journal.ts';
import { withOwnName } from '../invocation.ts';
import { whyText } from '../jobs/view.ts';
import { aligned, type Cell, printTable } from '../output/table.ts';
import { jsonText, printResult, type Style } from '../output/terminal.ts';
import { duration, fromNow, localTime } from '../output/time-text.ts';
import type { Globals } from '../program.ts';

const STYLES: Partial<Record<RunState | StepStatus, Style>> = {
  running: 'cyan',
  waiting: 'yellow',
  pending: 'yellow',
  completed: 'green',
  failed: 'red',
};

/** A run is `waiting` both while its steps work and while it needs a person. */
function stateText({ state, needsPerson }: Run): string {
  if (needsPerson) return `${state} (needs you)`;
  return state === 'waiting' && needsPerson === false ? 'waiting (at work)' : state;
}

export const stateCell = (run: Run): Cell => ({
  text: stateText(run),
  style: run.needsPerson === false && run.state === 'waiting' ? STYLES.running : STYLES[run.state],
});

export function progressText({ stepCounts, steps }: ListedRun): string {
  if (!stepCounts) return String(steps);
  const { completed, failed, pending, cancelled } = stepCounts;
  return `${completed} of ${completed + failed + pending + cancelled}${failed > 0 ? `, ${failed} failed` : ''}`;
}

export const stepStatusText = ({ status, jobStatus, needsPerson }: Task): string =>
  needsPerson || jobStatus
    ? `${status} (${needsPerson ? 'needs you' : jobStatus === 'pending' ? 'queued' : jobStatus})`
    : status;

const stepDetailText = ({ error, kind, wakeAt, why, title }: Task): string =>
  error ?? (kind === 'task' ? why?.summary : wakeAt && `until ${localTime(wakeAt)}`) ?? title;

export function eventText(event: RunEvent): string {
  const logged = event.type === 'PROCESS_LOG' ? event.data.data : undefined;
  return logged === undefined ? eventSummary(event) : `${eventSummary(event)} ${jsonText(logged)}`;
}

export const valueText = (value: unknown): string => (value === null || value === undefined ? '' : jsonText(value, 2));

export const runText = (run: RunDetail): string =>
  aligned([
    ['Run', run.runId],
    ['Process', run.processId],
    ['State', stateText(run)],
    ['Why', run.why.code !== run.state || run.why.fix ? withOwnName(whyText(run.why)) : null],
    ['Entry', run.exportName ? `${run.entry}#${run.exportName}` : run.entry],
    ['Folder', run.folder],
    ['Runner', run.runnerName],
    ['Created', `${run.createdAt} (${fromNow(run.createdAt)})`],
    ['Created by', run.createdBy],
    ['Took', run.completedAt && duration(Date.parse(run.completedAt) - Date.parse(run.createdAt))],
    ['Output', valueText(run.output)],
    ['Proof', run.completionProof],
  ]);

export const printRun = (options: Globals, run: RunDetail): void => printResult(options, run, runText(run));

export const printTasks = (tasks: Task[]): Promise<void> =>
  printTable(
    ['EFFECT', 'KIND', 'STATUS', 'KEY', 'DETAIL'],
    tasks.map((task) => [
      task.effectId,
      task.kind,
      { text: stepStatusText(task), style: STYLES[task.status] },
      task.key,
      stepDetailText(task),
    ]),
  );

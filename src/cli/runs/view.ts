// Runs and their steps in words.
import type { RunDetail, RunState, Task } from '../../protocol/run.ts';
import type { StepStatus } from '../../protocol/run-journal.ts';
import { withOwnName } from '../invocation.ts';
import { whyText } from '../jobs/view.ts';
import { aligned, type Cell, printTable } from '../output/table.ts';
import { jsonText, printResult, type Style } from '../output/terminal.ts';
import { duration, fromNow } from '../output/time-text.ts';
import type { Globals } from '../program.ts';

const STYLES: Partial<Record<RunState | StepStatus, Style>> = {
  running: 'cyan',
  waiting: 'yellow',
  pending: 'yellow',
  completed: 'green',
  failed: 'red',
};

export const stateCell = (state: RunState | StepStatus): Cell => ({ text: state, style: STYLES[state] });

export const valueText = (value: unknown): string => (value === null || value === undefined ? '' : jsonText(value, 2));

export const runText = (run: RunDetail): string =>
  aligned([
    ['Run', run.runId],
    ['Process', run.processId],
    ['State', run.state],
    ['Why', run.why.code !== run.state || run.why.fix ? withOwnName(whyText(run.why)) : null],
    ['Entry', run.exportName ? `${run.entry}#${run.exportName}` : run.entry],
    ['Folder', run.folder],
    ['Runner', run.runnerName],
    ['Created', `${run.createdAt} (${fromNow(run.createdAt)})`],
    ['Took', run.completedAt && duration(Date.parse(run.completedAt) - Date.parse(run.createdAt))],
    ['Output', valueText(run.output)],
    ['Proof', run.completionProof],
  ]);

export const printRun = (options: Globals, run: RunDetail): void => printResult(options, run, runText(run));

export const printTasks = (tasks: Task[]): Promise<void> =>
  printTable(
    ['EFFECT', 'KIND', 'STATUS', 'KEY', 'DETAIL'],
    tasks.map((task) => [task.effectId, task.kind, stateCell(task.status), task.key, task.error ?? task.title]),
  );

import type { Command } from 'commander';
import type { Task, TaskDetail, TaskResult } from '../../protocol/runs/api.ts';
import { shortId } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { examples } from '../help.ts';
import { withOwnName } from '../invocation.ts';
import { whyText } from '../jobs/view.ts';
import { aligned } from '../output/table.ts';
import { print, printJson, printResult, warn } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { JSON_SOURCE, RUN_ID, readJson, STEP } from './arguments.ts';
import { printTasks, stepStatusText, valueText } from './view.ts';

async function list(id: string, options: Globals & { pending?: boolean }): Promise<void> {
  const tasks = await connect(options).runs.tasks(id, { status: options.pending ? 'pending' : undefined });
  if (options.json) printJson({ tasks });
  else if (tasks.length === 0) print(options.pending ? 'No step is pending.' : 'No steps yet.');
  else await printTasks(tasks);
}

export const taskList = (command: Command) =>
  command
    .description("list a run's steps")
    .argument(...RUN_ID)
    .option('--pending', 'only those that it waits on')
    .addHelpText('after', examples('task:list 3f2a --pending'))
    .action(list);

const attemptText = ({ jobId, error }: Pick<Task, 'jobId' | 'error'>): string =>
  `${jobId ? `job ${shortId(jobId)}: ` : ''}${error ?? 'cancelled'}`;

const taskText = (task: TaskDetail): string =>
  aligned([
    ['Effect', task.effectId],
    ['Key', task.key],
    ['Kind', task.kind],
    ['Title', task.title],
    ['Status', stepStatusText(task)],
    ['Why', task.why && withOwnName(whyText(task.why))],
    ['Attempt', task.attempt > 1 && task.attempt],
    ['Earlier', task.attempts?.slice(0, -1).map(attemptText).join('\n')],
    ['Job', task.job && `${task.job.id} (${task.job.status})`],
    ['Inputs', valueText(task.inputs)],
    ['Schema', valueText(task.definition.schema)],
    ['Exit code', task.result?.exitCode],
    ['Error', task.result?.error],
    ['Value', valueText(task.result?.value)],
    ['Stdout', task.stdout],
    ['Stderr', task.stderr],
  ]);

export const taskShow = (command: Command) =>
  command
    .description("show a step's definition, inputs, stdout, stderr and result")
    .argument(...RUN_ID)
    .argument(...STEP)
    .addHelpText('after', examples('task:show 3f2a plan'))
    .action(async (id: string, step: string, options: Globals) => {
      const task = await connect(options).runs.task(id, step);
      printResult(options, task, taskText(task));
    });

async function post(id: string, step: string, options: Globals & TaskResult & { value?: string }): Promise<void> {
  const { status, error } = options;
  const task = await connect(options).runs.post(id, step, { status, error, value: await readJson(options.value) });
  if (error && !task.error) warn(['--error is kept only with --status error. To pass something on, give --value.']);
  const verdict = task.kind === 'breakpoint' ? 'approved' : 'completed';
  printResult(options, task, task.error ?? `The ${task.kind} "${task.key}" is ${verdict}.`);
}

export const taskPost = (command: Command) =>
  command
    .description('approve or reject a breakpoint, or give any pending step its result')
    .argument(...RUN_ID)
    .argument(...STEP)
    .requiredOption('--status <status>', 'ok (approves) or error (rejects)')
    .option('--value <file>', JSON_SOURCE)
    .option('--error <text>', 'the reason, with --status error')
    .addHelpText(
      'after',
      examples('task:post 3f2a ship --status ok', 'task:post 3f2a ship --status error --error "Not on a Friday"'),
    )
    .action(post);

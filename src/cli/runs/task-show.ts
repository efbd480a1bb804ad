import type { Command } from 'commander';
import type { TaskDetail } from '../../protocol/run.ts';
import { connect } from '../connection.ts';
import { examples } from '../help.ts';
import { aligned } from '../output/table.ts';
import { printResult } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { RUN_ID, STEP } from './arguments.ts';
import { valueText } from './view.ts';

const taskText = (task: TaskDetail): string =>
  aligned([
    ['Effect', task.effectId],
    ['Key', task.key],
    ['Kind', task.kind],
    ['Title', task.title],
    ['Status', task.status],
    ['Attempt', task.attempt > 1 && task.attempt],
    ['Job', task.job && `${task.job.id} (${task.job.status})`],
    ['Inputs', valueText(task.inputs)],
    ['Schema', valueText(task.definition.schema)],
    ['Exit code', task.result?.exitCode],
    ['Error', task.result?.error],
    ['Value', valueText(task.result?.value)],
    ['Stdout', task.stdout],
    ['Stderr', task.stderr],
  ]);

export default (command: Command) =>
  command
    .description("show a step's definition, inputs, stdout, stderr and result")
    .argument(...RUN_ID)
    .argument(...STEP)
    .addHelpText('after', examples('task:show 3f2a plan'))
    .action(async (id: string, step: string, options: Globals) => {
      const task = await connect(options).runs.task(id, step);
      printResult(options, task, taskText(task));
    });

import type { Command } from 'commander';
import type { TaskResult } from '../../protocol/run.ts';
import { connect } from '../connection.ts';
import { examples } from '../help.ts';
import { printResult } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { JSON_SOURCE, RUN_ID, readJson, STEP } from './arguments.ts';

async function post(id: string, step: string, options: Globals & TaskResult & { value?: string }): Promise<void> {
  const { status, error } = options;
  const task = await connect(options).runs.post(id, step, { status, error, value: await readJson(options.value) });
  const verdict = task.kind === 'breakpoint' ? 'approved' : 'completed';
  printResult(options, task, task.error ?? `The ${task.kind} "${task.key}" is ${verdict}.`);
}

export default (command: Command) =>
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

import type { Command } from 'commander';
import { connect } from '../connection.ts';
import { examples } from '../help.ts';
import { print, printJson } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { RUN_ID } from './arguments.ts';
import { printTasks } from './view.ts';

async function list(id: string, options: Globals & { pending?: boolean }): Promise<void> {
  const tasks = await connect(options).runs.tasks(id, { status: options.pending ? 'pending' : undefined });
  if (options.json) printJson({ tasks });
  else if (tasks.length === 0) print(options.pending ? 'No step is pending.' : 'No steps yet.');
  else await printTasks(tasks);
}

export default (command: Command) =>
  command
    .description("list a run's steps")
    .argument(...RUN_ID)
    .option('--pending', 'only those that it waits on')
    .addHelpText('after', examples('task:list 3f2a --pending'))
    .action(list);

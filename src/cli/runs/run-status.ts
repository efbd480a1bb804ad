import type { Command } from 'commander';
import { connect } from '../connection.ts';
import { examples } from '../help.ts';
import { printResult } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { RUN_ID } from './arguments.ts';
import { printRun, printTasks, runText, valueText } from './view.ts';
import { WAIT, waitForRun } from './wait.ts';

async function status(id: string, options: Globals & { verbose?: boolean; wait?: boolean }): Promise<void> {
  const client = connect(options);
  const now = await client.runs.get(id);
  const run = options.wait ? await waitForRun(client, now) : now;
  if (!options.verbose) return printRun(options, run);
  const tasks = await client.runs.tasks(run.runId);
  printResult(options, { ...run, tasks }, `${runText(run)}\n\nInputs: ${valueText(run.inputs)}\n`);
  if (!options.json) await printTasks(tasks);
}

export default (command: Command) =>
  command
    .description("show a run's state, what it waits on, and its output")
    .argument(...RUN_ID)
    .option('--verbose', 'with its inputs and every step')
    .option(...WAIT)
    .addHelpText('after', examples('run:status 3f2a', 'run:status 3f2a --wait --json'))
    .action(status);

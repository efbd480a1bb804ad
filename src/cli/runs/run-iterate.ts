import type { Command } from 'commander';
import type { IterateRequest } from '../../protocol/run.ts';
import { connect } from '../connection.ts';
import { examples } from '../help.ts';
import type { Globals } from '../program.ts';
import { RUN_ID } from './arguments.ts';
import { printRun } from './view.ts';
import { WAIT, waitForRun } from './wait.ts';

export default (command: Command) =>
  command
    .description('take a failed run on from its failed step, or a paused one on with its new code')
    .argument(...RUN_ID)
    .option('--iteration <number>', 'the number of the next iteration, if that is to be higher')
    .option(...WAIT)
    .addHelpText('after', examples('run:iterate 3f2a'))
    .action(async (id: string, options: Globals & IterateRequest & { wait?: boolean }) => {
      const client = connect(options);
      const run = await client.runs.iterate(id, { iteration: options.iteration });
      printRun(options, options.wait ? await waitForRun(client, run) : run);
    });

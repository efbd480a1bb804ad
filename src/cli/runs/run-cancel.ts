import type { Command } from 'commander';
import { shortId } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { examples } from '../help.ts';
import { printResult } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { RUN_ID } from './arguments.ts';

export default (command: Command) =>
  command
    .description('cancel a run and its jobs; the journal stays')
    .argument(...RUN_ID)
    .addHelpText('after', examples('run:cancel 3f2a'))
    .action(async (id: string, options: Globals) => {
      const run = await connect(options).runs.cancel(id);
      printResult(options, run, `Cancelled run ${shortId(run.runId)}: ${run.processId}`);
    });

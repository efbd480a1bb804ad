import type { Command } from 'commander';
import { connect } from '../connection.ts';
import { examples, JOB_ID } from '../help.ts';
import { withOwnName } from '../invocation.ts';
import { whyText } from '../job-view.ts';
import type { Globals } from '../program.ts';
import { printResult } from '../terminal.ts';

export default (command: Command) =>
  command
    .description('say why a job is in its state, and what would move it on')
    .argument(...JOB_ID)
    .addHelpText('after', examples('why 3f2a'))
    .action(async (id: string, options: Globals) => {
      const why = await connect(options).jobs.why(id);
      printResult(options, why, withOwnName(whyText(why)));
    });

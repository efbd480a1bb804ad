import type { Command } from 'commander';
import { shortId } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { examples, JOB_ID } from '../help.ts';
import { printResult } from '../output/terminal.ts';
import type { Globals } from '../program.ts';

export default (command: Command) =>
  command
    .description('cancel a job and stop its agent; the record stays')
    .argument(...JOB_ID)
    .addHelpText('after', examples('cancel 3f2a'))
    .action(async (id: string, options: Globals) => {
      const job = await connect(options).jobs.cancel(id);
      printResult(options, job, `Cancelled ${shortId(job.id)}: ${job.title}`);
    });

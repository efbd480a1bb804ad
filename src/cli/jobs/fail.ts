import type { Command } from 'commander';
import { shortId } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { examples, JOB_ID } from '../help.ts';
import { printResult } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { refuseIdsAsText } from './ids-as-text.ts';

export default (command: Command) =>
  command
    .description('mark a job as failed and stop its agent (needs an admin token)')
    .argument(...JOB_ID)
    .argument('[reason...]', "kept as the job's error")
    .addHelpText('after', examples('fail 3f2a "It is working on the wrong branch"'))
    .action(async (id: string, reason: string[], options: Globals) => {
      const client = connect(options);
      await refuseIdsAsText(client, reason);
      const job = await client.jobs.patch(id, { status: 'failed', error: reason.join(' ') || undefined });
      printResult(options, job, `Marked ${shortId(job.id)} as failed: ${job.title}`);
    });

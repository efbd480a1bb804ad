import type { Command } from 'commander';
import { shortId } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { forEachId } from '../each-id.ts';
import { examples, JOB_IDS } from '../help.ts';
import { print, printJson } from '../output/terminal.ts';
import type { Globals } from '../program.ts';

async function cancel(ids: string[], options: Globals): Promise<void> {
  const jobs = await forEachId(ids, options, connect(options).jobs.cancel);
  if (options.json) return printJson(ids.length === 1 ? jobs[0] : { jobs });
  for (const job of jobs) print(`Cancelled ${shortId(job.id)}: ${job.title}`);
}

export default (command: Command) =>
  command
    .description('cancel jobs and stop their agents; the records stay')
    .argument('<ids...>', JOB_IDS)
    .addHelpText('after', examples('cancel 3f2a', 'cancel 3f2a flaky'))
    .action(cancel);

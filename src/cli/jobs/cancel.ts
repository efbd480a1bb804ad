import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import type { Change } from '../../protocol/change.ts';
import type { Job } from '../../protocol/job.ts';
import { shortId } from '../../protocol/text.ts';
import { changeLeftBy } from '../changes/landing.ts';
import { connect } from '../connection.ts';
import { forEachId } from '../each-id.ts';
import { examples, JOB_IDS } from '../help.ts';
import { print, printJson } from '../output/terminal.ts';
import type { Globals } from '../program.ts';

/** What is left to cancel of a job that has ended is the landing of its change. */
async function cancelOne(client: Client, id: string): Promise<Job | Change> {
  const job = await client.jobs.get(id);
  const change = await changeLeftBy(client, job);
  return change?.state === 'landing' ? client.changes.cancelLanding(change.id) : client.jobs.cancel(job.id);
}

async function cancel(ids: string[], options: Globals): Promise<void> {
  const client = connect(options);
  const jobs = await forEachId(ids, options, (id) => cancelOne(client, id));
  if (options.json) return printJson(ids.length === 1 ? jobs[0] : { jobs });
  for (const each of jobs)
    print(`Cancelled ${'state' in each ? 'the landing of ' : ''}${shortId(each.id)}: ${each.title}`);
}

export default (command: Command) =>
  command
    .description('cancel jobs and stop their agents, or cancel landings; the records stay')
    .argument('<ids...>', JOB_IDS)
    .addHelpText('after', examples('cancel 3f2a', 'cancel 3f2a flaky'))
    .action(cancel);

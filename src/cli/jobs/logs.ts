import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import type { Job } from '../../protocol/job.ts';
import { shortId } from '../../protocol/text.ts';
import { changeLeftBy, isLandingUnfinished } from '../changes/landing.ts';
import { connect } from '../connection.ts';
import { examples, JOB_ID } from '../help.ts';
import { printJson, printPiece, tell } from '../output/terminal.ts';
import { followOption, type QueuedOptions } from '../submission/queued.ts';
import { exitCodeOf, follow } from './follow.ts';

async function printLog(client: Client, id: string, options: QueuedOptions): Promise<Job | undefined> {
  if (options.follow) return follow(client, id, { show: options.json ? 'events' : 'log' });
  const log = await client.jobs.log(id);
  if (options.json) printJson({ log });
  else if (log) await printPiece(log.endsWith('\n') ? log : `${log}\n`);
  else tell(`The job has printed nothing. For its state, run: bifrost why ${id}`);
}

/** The log has a message only from where the agent got it. */
async function tellUndelivered({ jobs }: Client, { id, messageCount }: Job): Promise<void> {
  for (const { seq, by, text, deliveredAt } of messageCount ? await jobs.messages(id) : [])
    if (!deliveredAt) tell(`Message ${seq} from ${by}, not delivered: ${text}`);
}

async function logs(id: string, options: QueuedOptions): Promise<void> {
  const client = connect(options);
  const followed = await printLog(client, id, options);
  const job = options.json ? undefined : (followed ?? (await client.jobs.get(id)));
  if (job) await tellUndelivered(client, job);
  const change = job && (await changeLeftBy(client, job));
  if (change?.landingJobId && isLandingUnfinished(change)) {
    tell(`\nIts landing, job ${shortId(change.landingJobId)}:`);
    await printLog(client, change.landingJobId, options);
  }
  if (followed) process.exitCode = exitCodeOf([followed]);
}

export default (command: Command) =>
  command
    .description("print a job's output, and then that of its landing if it is under way or has failed")
    .argument(...JOB_ID)
    .addOption(followOption())
    .addHelpText('after', examples('logs 3f2a', 'logs -f 3f2a'))
    .action(logs);

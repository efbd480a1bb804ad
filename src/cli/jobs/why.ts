import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import type { Why } from '../../protocol/job.ts';
import { Problem } from '../../protocol/problem.ts';
import { changeLeftBy, isLandingUnfinished } from '../changes/landing.ts';
import { connect } from '../connection.ts';
import { examples } from '../help.ts';
import { withOwnName } from '../invocation.ts';
import { printResult } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { whyText } from './view.ts';

const isNotFound = (error: unknown) => error instanceof Problem && error.code === 'not_found';

/** `sequel` is what has become of a finished job's change. */
async function whyOfJob(client: Client, id: string): Promise<{ why: Why; sequel?: Why }> {
  const job = await client.jobs.get(id);
  const change = await changeLeftBy(client, job);
  if (change && isLandingUnfinished(change)) return { why: change.why };
  return { why: await client.jobs.why(job.id), sequel: job.status === 'done' ? change?.why : undefined };
}

async function whyOfJobOrRun(client: Client, id: string): ReturnType<typeof whyOfJob> {
  try {
    return await whyOfJob(client, id);
  } catch (noJob) {
    if (!isNotFound(noJob)) throw noJob;
    return { why: await client.runs.why(id).catch((error) => Promise.reject(isNotFound(error) ? noJob : error)) };
  }
}

export default (command: Command) =>
  command
    .summary('say why a job is in its state, and what would move it on')
    .description('say why a job, a landing or a run is in its state, and what would move it on')
    .argument('<id>', 'its id, or a unique prefix of it')
    .addHelpText('after', examples('why 3f2a'))
    .action(async (id: string, options: Globals) => {
      const { why, sequel } = await whyOfJobOrRun(connect(options), id);
      printResult(options, why, withOwnName(sequel ? `${whyText(why)}\nIts change: ${whyText(sequel)}` : whyText(why)));
    });

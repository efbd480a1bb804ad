import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import type { Why } from '../../protocol/job.ts';
import { Problem } from '../../protocol/problem.ts';
import { unfinishedLanding } from '../changes/landing.ts';
import { connect } from '../connection.ts';
import { examples } from '../help.ts';
import { withOwnName } from '../invocation.ts';
import { printResult } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { whyText } from './view.ts';

const isNotFound = (error: unknown) => error instanceof Problem && error.code === 'not_found';

async function whyOfJobOrRun(client: Client, id: string): Promise<Why> {
  const { jobs, runs } = client;
  try {
    const job = await jobs.get(id);
    return (await unfinishedLanding(client, job))?.why ?? (await jobs.why(job.id));
  } catch (noJob) {
    if (!isNotFound(noJob)) throw noJob;
    return runs.why(id).catch((error) => Promise.reject(isNotFound(error) ? noJob : error));
  }
}

export default (command: Command) =>
  command
    .description('say why a job, a landing or a run is in its state, and what would move it on')
    .argument('<id>', 'its id, or a unique prefix of it')
    .addHelpText('after', examples('why 3f2a'))
    .action(async (id: string, options: Globals) => {
      const why = await whyOfJobOrRun(connect(options), id);
      printResult(options, why, withOwnName(whyText(why)));
    });

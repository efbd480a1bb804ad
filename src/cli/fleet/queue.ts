import type { Command } from 'commander';
import { connect } from '../connection.ts';
import { examples } from '../help.ts';
import { withOwnName } from '../invocation.ts';
import { printResult } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { openJobsText } from '../report/outline.ts';

const stateText = (paused: boolean): string =>
  paused
    ? withOwnName('The queue is paused: running jobs go on, and no others start. To go on: bifrost queue resume')
    : 'The queue is open.';

const setPaused = (paused: boolean) => async (options: Globals) => {
  await connect(options).settings.update({ paused: paused || null });
  printResult(options, { paused }, stateText(paused));
};

async function status(options: Globals): Promise<void> {
  const client = connect(options);
  const [{ paused = false }, { counts }] = await Promise.all([
    client.settings.get(),
    client.reports.report({ since: new Date().toISOString(), limit: 1 }),
  ]);
  const { running, rate_limited, pending, scheduled } = counts;
  const text = `${stateText(paused)}\nJobs: ${openJobsText(counts) || 'none running or waiting'}.`;
  printResult(options, { paused, counts: { running, rate_limited, pending, scheduled } }, text);
}

export default (command: Command) => {
  command
    .description('pause the queue, resume it, or see what is in it')
    .addHelpText('after', examples('queue', 'queue pause', 'queue resume'));
  command
    .command('status', { isDefault: true })
    .description('say whether it is paused, and count its jobs')
    .action(status);
  command.command('pause').description('start no more jobs; those that are running go on').action(setPaused(true));
  command.command('resume').description('start jobs again').action(setPaused(false));
};

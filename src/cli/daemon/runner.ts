import type { Command } from 'commander';
import { examples } from '../help.ts';
import { printBanner, runnerLines } from './banner.ts';
import { type DaemonFlags, runDaemon } from './daemon.ts';
import { addRunnerOptions, runnerConnection, runnerFacts, startLocalRunner } from './runner-service.ts';

const run = (flags: DaemonFlags) =>
  runDaemon(flags, async (daemon) => {
    const { url, token } = runnerConnection(daemon.settings);
    const runner = await startLocalRunner(daemon, { url, token }, { shellByDefault: false });
    printBanner(flags, { url, home: daemon.home, runner: runnerFacts(runner) }, [
      ['Plane', url],
      ...runnerLines(runner),
    ]);
  });

export default (command: Command) =>
  addRunnerOptions(command)
    .description('start a runner alone')
    .addHelpText(
      'after',
      examples(
        'runner --root ~/code',
        'BIFROST_URL=https://plane.example BIFROST_TOKEN=… bifrost runner --name build-box',
      ),
    )
    .action(run);

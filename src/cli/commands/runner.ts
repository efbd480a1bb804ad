import type { Command } from 'commander';
import { printBanner, runnerLines } from '../daemon/banner.ts';
import { type DaemonFlags, runDaemon } from '../daemon/daemon.ts';
import { addRunnerOptions, runnerConnection, runnerFacts, startLocalRunner } from '../daemon/runner-service.ts';
import { examples } from '../help.ts';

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

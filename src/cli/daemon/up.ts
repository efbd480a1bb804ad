import type { Command } from 'commander';
import { examples } from '../help.ts';
import { planeLines, printBanner, runnerLines } from './banner.ts';
import { type DaemonFlags, runDaemon } from './daemon.ts';
import { firstCommand } from './first-command.ts';
import { addPlaneOptions, startLocalPlane } from './plane-service.ts';
import { addRunnerOptions, runnerFacts, startLocalRunner } from './runner-service.ts';

const up = (flags: DaemonFlags) =>
  runDaemon(flags, async (daemon) => {
    const plane = await startLocalPlane(daemon, flags);
    const runner = await startLocalRunner(daemon, plane, { shellByDefault: plane.isPrivate });
    await Promise.race([runner.connected, daemon.ended]);
    const first = firstCommand(runner, daemon.home, plane.url);
    printBanner(
      flags,
      {
        url: plane.url,
        dashboardUrl: plane.dashboardUrl,
        home: daemon.home,
        runner: runnerFacts(runner),
        firstCommand: first,
      },
      [...planeLines(plane, daemon.home), ...runnerLines(runner)],
      first
        ? `Try this in another terminal, in this folder:\n  ${first}`
        : 'No job can run yet. Install an agent CLI, or allow shell jobs with --shell.',
    );
  });

export default (command: Command) =>
  addRunnerOptions(addPlaneOptions(command))
    .description('start a plane and a runner on this machine')
    .addHelpText('after', examples('up', 'up --port 4100 --slots 4 --root ~/code'))
    .action(up);

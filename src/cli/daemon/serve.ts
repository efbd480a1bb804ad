import type { Command } from 'commander';
import { examples } from '../help.ts';
import { planeLines, printBanner } from './banner.ts';
import { type DaemonFlags, runDaemon } from './daemon.ts';
import { addPlaneOptions, startLocalPlane } from './plane-service.ts';

const serve = (flags: DaemonFlags) =>
  runDaemon(flags, async (daemon) => {
    const plane = await startLocalPlane(daemon, flags);
    printBanner(
      flags,
      { url: plane.url, dashboardUrl: plane.dashboardUrl, home: daemon.home },
      planeLines(plane, daemon.home),
      'For a runner on this machine: bifrost runner\nFor one elsewhere: bifrost token create NAME --role runner',
    );
  });

export default (command: Command) =>
  addPlaneOptions(command)
    .description('start a plane alone')
    .addHelpText('after', examples('serve', 'serve --host 0.0.0.0 --port 8080'))
    .action(serve);

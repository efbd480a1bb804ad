import type { Command } from 'commander';
import { storedLocalPlane } from '../connection.ts';
import { examples } from '../help.ts';
import { printBanner, runnerLines } from './banner.ts';
import { type Daemon, type DaemonFlags, runDaemon } from './daemon.ts';
import { joinedFile, joinedVariables, storeJoining } from './joined.ts';
import { addRunnerOptions, runnerConnection, runnerFacts, startLocalRunner } from './runner-service.ts';

/** A token that is in `.env`, or that is the local plane's own, lasts by itself. */
function remember({ environment, home, log }: Daemon, url: string, token: string, name: string): void {
  if (!environment.BIFROST_TOKEN || token === storedLocalPlane(home)?.token) return;
  storeJoining(home, { BIFROST_URL: url, BIFROST_TOKEN: token, BIFROST_RUNNER_NAME: name });
  log.info(`The plane and the token are kept in ${joinedFile(home)}. To start again, in this folder: bifrost runner`);
}

async function start(daemon: Daemon, flags: DaemonFlags): Promise<void> {
  const { url, token } = runnerConnection(daemon.settings);
  const environment = { ...joinedVariables(daemon.settings), ...daemon.environment };
  const runner = await startLocalRunner({ ...daemon, environment }, { url, token }, { shellByDefault: false });
  printBanner(flags, { url, home: daemon.home, runner: runnerFacts(runner) }, [['Plane', url], ...runnerLines(runner)]);
  runner.connected
    .then(() => remember(daemon, url, token, runner.name))
    .catch((error) => daemon.log.warn(`The token is not kept for the next start: ${error.message}`));
}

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
    .action((flags: DaemonFlags) => runDaemon(flags, (daemon) => start(daemon, flags)));

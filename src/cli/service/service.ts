import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { Argument, type Command, Option } from 'commander';
import writeFileAtomic from 'write-file-atomic';
import { requirePlane } from '../../local/installation.ts';
import { refuseWindows } from '../../local/system.ts';
import { planeVariables } from '../../local/variables.ts';
import { readEnvFile } from '../../runner/env-file.ts';
import { parseSettings } from '../../runner/settings.ts';
import { storeLogin } from '../auth/credentials.ts';
import { type DaemonFlags, settingsFrom } from '../daemon/daemon.ts';
import { forgetJoinings } from '../daemon/joined.ts';
import { addPlaneOptions } from '../daemon/plane-service.ts';
import { addRunnerOptions, runnerConnection } from '../daemon/runner-service.ts';
import { settingWarnings } from '../daemon/setting-slips.ts';
import { examples } from '../help.ts';
import { addressOf, createHome, type Environment } from '../machine-settings.ts';
import { printResult, tell, warn } from '../output/terminal.ts';
import { defineService, MODES, type Mode, missingSecrets } from './definition.ts';
import { launchd } from './launchd.ts';
import { pm2 } from './pm2.ts';
import { endsAtLogout, saveServiceRecord } from './record.ts';
import { ENABLE_LINGER, systemd } from './systemd.ts';

const SUPERVISORS = { systemd, launchd, pm2 };

interface Flags extends DaemonFlags {
  manager?: keyof typeof SUPERVISORS;
  print?: boolean;
}

function nativeManager(): keyof typeof SUPERVISORS {
  if (process.platform === 'darwin') return 'launchd';
  return existsSync('/run/systemd/system') ? 'systemd' : 'pm2';
}

/** A bad setting is named now, and not in the log of a service that keeps restarting. */
function checkSettings(mode: Mode, settings: Environment): void {
  if (mode !== 'serve') parseSettings(settings, false);
  if (mode === 'runner') runnerConnection(settings);
  else {
    requirePlane();
    addressOf(settings);
    planeVariables(settings);
  }
}

function service(mode: Mode, flags: Flags) {
  refuseWindows();
  const { environment, envFile, settings } = settingsFrom(flags);
  checkSettings(mode, settings);
  warn(settingWarnings(envFile, settings));
  const manager = flags.manager ?? nativeManager();
  const supervisor = SUPERVISORS[manager];
  const definition = defineService(mode, environment, settings);
  const [file, text] = [supervisor.file(definition), supervisor.text(definition)];
  if (flags.print) return printResult(flags, { manager, file, text }, text.trimEnd());

  const home = createHome(settings);
  for (const folder of [definition.serviceFolder, dirname(file)]) mkdirSync(folder, { recursive: true });
  writeFileAtomic.sync(file, text, { mode: 0o600 });
  saveServiceRecord(home, { ...definition, manager, file });

  const logsIn = mode === 'runner' && environment.BIFROST_TOKEN !== undefined;
  if (logsIn) {
    storeLogin(home, runnerConnection(settings));
    forgetJoinings(home);
  }
  const missing = missingSecrets(environment, readEnvFile(envFile), settings.BIFROST_PASS_ENV).filter(
    (name) => !(logsIn && name === 'BIFROST_TOKEN'),
  );
  const enable = [...(endsAtLogout(manager) ? [ENABLE_LINGER] : []), ...supervisor.enable(file)];
  const logs = supervisor.logs(definition);
  printResult(
    flags,
    { manager, file, enable, logs, missingSecrets: missing },
    [
      `Wrote ${file}, which runs "bifrost ${mode}" in ${definition.folder}.`,
      ...(logsIn ? ["The runner's token is stored as this machine's login."] : []),
      `\nStop any Bifrost that you started by hand, then start the service with:\n  ${enable.join('\n  ')}`,
      `Its log:\n  ${logs}`,
    ].join('\n'),
  );
  if (supervisor.caveat) tell(`\n${supervisor.caveat(definition)}`);
  if (missing.length > 0 && !flags.json) {
    tell(`\nNo secret goes into that file, so the service lacks ${missing.join(', ')}. Put each in ${envFile}.`);
  }
}

export default (command: Command) =>
  addRunnerOptions(addPlaneOptions(command))
    .description('write the systemd, launchd or PM2 configuration that keeps Bifrost running')
    .addArgument(new Argument('[command]', 'what it runs').choices(MODES).default('up'))
    .addOption(new Option('--manager <name>', "default: this system's own, else pm2").choices(Object.keys(SUPERVISORS)))
    .option('--print', 'show the configuration, and write nothing')
    .addHelpText('after', examples('service', 'service runner --slots 4', 'service --manager pm2 --print'))
    .action(service);

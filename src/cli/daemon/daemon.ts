// What up, serve and runner have in common: their settings, their log, and an orderly end.

import { delimiter, resolve } from 'node:path';
import { refuseWindows } from '../../local/system.ts';
import { readEnvFile } from '../../runner/env-file.ts';
import { EXIT } from '../exit.ts';
import { createHome, type Environment, environmentWith } from '../machine-settings.ts';
import type { Globals } from '../program.ts';
import { createLog, type DaemonLog } from './log.ts';
import { settingWarnings } from './setting-slips.ts';

export interface DaemonFlags extends Globals {
  host?: string;
  port?: string;
  name?: string;
  slots?: string;
  permissions?: string;
  shell?: boolean;
  root?: string[];
  labels?: string[];
  allow?: string[];
}

export interface Service {
  stopped: Promise<unknown>;
  stop(): Promise<unknown>;
}

export interface Daemon {
  /** The flags over the process's environment. */
  environment: Environment;
  envFile: string;
  /** `environment` over `.env`. */
  settings: Environment;
  home: string;
  log: DaemonLog;
  /** Settles when the daemon is told to stop, or one of its services ends. */
  ended: Promise<unknown>;
  /** Services are stopped last first, so a runner drains while its plane still answers. */
  keep(service: Service): void;
}

/** npm passes Ctrl-C on although the terminal has already sent it, so an echo this soon is not impatience. */
const ECHO_MS = 2000;

const variablesOf = (flags: DaemonFlags): Environment => ({
  BIFROST_HOST: flags.host,
  BIFROST_PORT: flags.port,
  BIFROST_RUNNER_NAME: flags.name,
  BIFROST_SLOTS: flags.slots,
  BIFROST_PERMISSIONS: flags.permissions,
  BIFROST_SHELL: flags.shell?.toString(),
  BIFROST_ROOTS: flags.root?.join(delimiter),
  BIFROST_LABELS: flags.labels?.join(','),
  BIFROST_ALLOW: flags.allow?.join(','),
});

/** Settings come from the flags, then the environment, then `.env`. */
export function settingsFrom(flags: DaemonFlags) {
  const environment = environmentWith(flags, variablesOf(flags));
  const envFile = resolve('.env');
  return { environment, envFile, settings: { ...readEnvFile(envFile), ...environment } };
}

function onStopSignal(log: DaemonLog, stop: () => void): void {
  let firstAt: number | undefined;
  function told(signal: string) {
    if (firstAt === undefined) {
      firstAt = performance.now();
      log.info(`Stopping on ${signal}`);
      stop();
    } else if (signal === 'SIGINT' && performance.now() - firstAt > ECHO_MS) process.exit(EXIT.interrupted);
  }
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, told);
  // PM2 asks by message. Its channel must not keep us alive.
  process.on('message', (message) => message === 'shutdown' && told('a message from PM2'));
  process.channel?.unref();
}

/** Runs `start`, then stays until a signal comes or a service ends. */
export async function runDaemon(flags: DaemonFlags, start: (daemon: Daemon) => Promise<void>): Promise<void> {
  refuseWindows();
  // Jobs go on though nobody reads the banner.
  process.stdout.removeAllListeners('error').on('error', () => {});

  const { environment, envFile, settings } = settingsFrom(flags);
  const log = createLog(process.stderr, flags, settings);
  for (const warning of settingWarnings(envFile, settings)) log.warn(warning);

  let end: (cause?: Promise<unknown>) => void;
  const ended = new Promise<unknown>((resolve) => {
    end = resolve;
  });
  // A service may fail while another still starts. The failure is reported below.
  ended.catch(() => {});
  onStopSignal(log, () => end());

  const services: Service[] = [];
  function keep(service: Service) {
    services.unshift(service);
    const onEnd = () => end(service.stopped);
    service.stopped.then(onEnd, onEnd);
  }

  try {
    await start({ environment, envFile, settings, home: createHome(settings), log, ended, keep });
    await ended;
  } finally {
    for (const service of services) await service.stop().catch((error) => log.error(error.message));
  }
  log.info('Stopped');
}

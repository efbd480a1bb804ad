// What a service has to run. A service manager starts it with almost none of the variables of the user's shell.

import { delimiter, isAbsolute, join } from 'node:path';
import which from 'which';
import { inPackage } from '../../local/package-root.ts';
import { AGENT_BACKENDS, AGENT_CLIS } from '../../protocol/backends.ts';
import { ADAPTERS, ofEveryAdapter } from '../../runner/agents/adapters.ts';
import { childEnvironment } from '../../runner/agents/environment.ts';
import { findBackends } from '../../runner/agents/find.ts';
import { isApiKey } from '../../runner/env-file.ts';
import { realPathOrSame } from '../../runner/files.ts';
import { SETTING_NAMES } from '../daemon/setting-names.ts';
import { type Environment, homeOf } from '../machine-settings.ts';

export const MODES = ['up', 'serve', 'runner'] as const;
export type Mode = (typeof MODES)[number];

/** Far longer than a drain takes. */
export const STOP_SECONDS = 60;
export const RESTART_SECONDS = 5;

export interface Definition {
  node: string;
  program: string;
  mode: Mode;
  /** Where it reads `.env`. */
  folder: string;
  variables: Record<string, string>;
  /** Bifrost's folder for the service's files. */
  serviceFolder: string;
}

export interface Supervisor {
  file(definition: Definition): string;
  text(definition: Definition): string;
  /** The commands that start it now, or again with a changed file, and at each boot. */
  enable(file: string): string[];
  logs(definition: Definition): string;
  /** What the service may not do that a terminal may. */
  caveat?(definition: Definition): string;
}

export const serviceFolder = (home: string): string => join(home, 'service');

/** Bifrost's settings, and those by which a program finds its own, its language and the network. */
const RECORDED = [
  ...SETTING_NAMES.filter((name) => name.startsWith('BIFROST_')),
  ...ofEveryAdapter(({ variables }) => variables.locations),
  ...['XDG_CONFIG_HOME', 'LANG', 'TZ', 'NODE_EXTRA_CA_CERTS', 'NO_PROXY', 'no_proxy'],
];

/** A proxy's URL may hold a password. */
const isSecret = (name: string) => name === 'BIFROST_TOKEN' || isApiKey(name) || /^(https?|all)_proxy$/i.test(name);

/** fnm gives each shell a link of its own to the chosen Node, which is gone after a logout. */
const lasting = (path: string): string => path.replace(/^.*\/fnm_multishells\/[^/]+/, realPathOrSame);

/** Homebrew's link outlasts an upgrade, and the file behind it does not. */
function lastingNode(path: string): string {
  const link = which.sync('node', { path, nothrow: true });
  return link && realPathOrSame(link) === process.execPath ? link : process.execPath;
}

/** `environment` is without `.env`, which the service reads for itself, and `settings` is with it. */
export function defineService(mode: Mode, environment: Environment, settings: Environment): Definition {
  const folder = process.cwd();
  const home = homeOf(settings);
  const variables: Record<string, string> = {};
  for (const [name, value] of Object.entries(environment)) {
    if (value && RECORDED.includes(name) && !isSecret(name)) variables[name] = value;
  }
  const { PATH = '' } = childEnvironment({ backend: 'shell', environment, folder });
  variables.PATH = [...new Set(PATH.split(delimiter).filter(isAbsolute).map(lasting))].join(delimiter);
  variables.BIFROST_HOME = home;

  const { found } = findBackends(settings);
  for (const backend of mode === 'serve' ? [] : AGENT_BACKENDS) {
    const name = AGENT_CLIS[backend].pathVariable;
    const path = found[backend] ?? environment[name];
    // A path from `.env` stays there alone, so that changing it there still works.
    if (path && settings[name] === environment[name]) variables[name] = lasting(path);
  }
  const program = inPackage('dist/node/bifrost.js');
  return { node: lastingNode(variables.PATH), program, mode, folder, variables, serviceFolder: serviceFolder(home) };
}

/** The secrets that a daemon started from this shell would use, and that the service will lack. */
export function missingSecrets(environment: Environment, fromFile: Environment, passed = ''): string[] {
  const isLogin = (name: string) =>
    Object.values(ADAPTERS).some(
      ({ login, variables }) => login.variables.test(name) && !variables.meteredKeys.includes(name),
    );
  const isUsed = (name: string) => isSecret(name) && (!isApiKey(name) || isLogin(name) || passed.includes(name));
  return Object.keys(environment).filter((name) => environment[name] && isUsed(name) && !fromFile[name]);
}

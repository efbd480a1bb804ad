// An agent may have written a repository's hooks, attributes and config, so the runner's git runs no program that they
// name. The owner's global and system config still count, and so do the filters that the owner has trusted.
import { devNull } from 'node:os';
import { delimiter, isAbsolute } from 'node:path';
import type { Environment } from '../../agents/turn.ts';

export type Setting = [key: string, value: string];

export interface ConfigEntry {
  key: string;
  value: string;
  isRepositorys: boolean;
}

const ALWAYS: Setting[] = [
  ['core.hooksPath', devNull],
  ['core.fsmonitor', 'false'],
  ['core.ignoreStat', 'false'],
  ['core.quotePath', 'true'],
  ['submodule.recurse', 'false'],
  ['commit.gpgSign', 'false'],
  ['push.gpgSign', 'false'],
  ['merge.verifySignatures', 'false'],
  ['merge.autoStash', 'false'],
  ['rerere.enabled', 'false'],
  ['gc.auto', '0'],
  ['maintenance.auto', 'false'],
];

const IDENTITY: Setting[] = [
  ['user.name', 'Bifrost'],
  ['user.email', 'bifrost@localhost'],
];

/** The keys that name a program, each with a value that names none of the repository's choosing. */
const PROGRAM_KEYS: [RegExp, string][] = [
  [/^(filter\..*|lfs\.(extension|customtransfer)\..*|hook\..*\.event|credential\.(.*\.)?helper|core\.askpass)$/s, ''],
  // As in a clone that lacks the driver. One that only failed would leave one side's lines, and no markers.
  [/^merge\..*\.driver$/s, 'git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1'],
  [/^(gpg\.(.*\.)?(program|defaultkeycommand)|core\.(alternaterefscommand|editor))$/s, 'false'],
  [/^core\.sshcommand$/, 'ssh'],
  // Where Git LFS is not installed, an alias would answer to its name.
  [/^alias\.lfs$/, ''],
];

/** Git takes the first value of these, so they cannot be overridden. They only matter when it reaches a remote. */
const TRANSPORT_KEY = /^(remote\..*\.(uploadpack|receivepack|vcs)|core\.gitproxy)$/s;

/** These would point git at another repository, as when the runner is started from a hook. */
const WITHHELD = /^(BIFROST_\w+|GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|PREFIX|CONFIG))$/;

/** The repository's settings that the runner does not follow. */
export const ignoredKeys = (config: ConfigEntry[]): string[] =>
  config
    .filter(({ isRepositorys }) => isRepositorys)
    .map(({ key }) => key)
    .filter((key) => TRANSPORT_KEY.test(key) || PROGRAM_KEYS.some(([pattern]) => pattern.test(key)));

export function plainVariables(environment: Environment): Environment {
  const kept = Object.entries(environment).filter(([name]) => !WITHHELD.test(name));
  // A relative entry would find programs in the worktree.
  const PATH = (environment.PATH ?? environment.Path)?.split(delimiter).filter(isAbsolute).join(delimiter);
  return { ...Object.fromEntries(kept), PATH, LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0', GIT_LITERAL_PATHSPECS: '1' };
}

/** The settings that take the place of those which name the repository's programs. */
export function overrides(config: ConfigEntry[]): Setting[] {
  const ignored = ignoredKeys(config);
  const blanked = PROGRAM_KEYS.flatMap(([pattern, value]) =>
    ignored.filter((key) => pattern.test(key)).map((key): Setting => [key, value]),
  );
  // A blank credential helper drops every helper before it, so the owner's are named again.
  const owners = config
    .filter(({ key, isRepositorys }) => !isRepositorys && (ignored.includes(key) || key.endsWith('.helper')))
    .map(({ key, value }): Setting => [key, value]);
  return blanked.length > 0 ? [...blanked, ...owners] : [];
}

export function safeVariables(environment: Environment, config: ConfigEntry[], more: Setting[]): Environment {
  const identity = IDENTITY.filter(([key]) => !config.some((entry) => entry.key === key && entry.value));
  const settings = [...ALWAYS, ...identity, ...overrides(config), ...more];
  const first = Number(environment.GIT_CONFIG_COUNT ?? 0);
  const numbered = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return {
    ...Object.fromEntries(numbered),
    GIT_CONFIG_COUNT: String(first + settings.length),
    GIT_ALLOW_PROTOCOL: ignoredKeys(config).some((key) => TRANSPORT_KEY.test(key)) ? 'none' : 'file:git:http:https:ssh',
  };
}

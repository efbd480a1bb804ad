// The short list of variables that a confined command gets.
import { join } from 'node:path';
import { ofEveryAdapter } from '../agents/adapters.ts';
import { childEnvironment, passedNames } from '../agents/environment.ts';
import type { Environment } from '../agents/turn.ts';
import type { CliNeeds } from './cli-needs.ts';
import type { Confined } from './enclosure.ts';
import { TOOLCHAIN_VARIABLE } from './toolchains.ts';

const HARMLESS =
  /^(PATH|PWD|USER|LOGNAME|SHELL|TERM|COLORTERM|LANG|LANGUAGE|LC_\w+|TZ|CI|NO_COLOR|DO_NOT_TRACK|BIFROST_ATTACHMENTS)$/;
const MIRROR = /^((npm_config|yarn|corepack_npm)_registry|(pip|uv)_index_url|goproxy)$/i;

/** The package registries that the owner's variables name, but for those with a login in their URL. */
export const mirrors = (environment: Environment): [string, string][] =>
  Object.entries(environment).flatMap(([name, url = '']) =>
    MIRROR.test(name) && !url.includes('@') ? [[name, url]] : [],
  );

/** Each package manager's cache, by the variable that moves it. Many more follow the first. */
const CACHES = {
  XDG_CACHE_HOME: 'cache',
  npm_config_cache: 'npm',
  YARN_GLOBAL_FOLDER: 'yarn',
  PNPM_HOME: 'pnpm',
  BUN_INSTALL_CACHE_DIR: 'bun',
  PIP_CACHE_DIR: 'pip',
  CARGO_HOME: 'cargo',
  GOMODCACHE: 'go',
  GRADLE_USER_HOME: 'gradle',
  NUGET_PACKAGES: 'nuget',
};

export interface OwnFolders {
  home: string;
  temporary: string;
  caches: string;
}

export function sandboxVariables(
  request: Confined,
  needs: CliNeeds | undefined,
  { home, temporary, caches }: OwnFolders,
): Record<string, string> {
  const { environment, sandbox } = request;
  const passed = passedNames(environment);
  const prefixes = ofEveryAdapter(({ variables }) => variables.prefixes);
  const locations = ofEveryAdapter(({ variables }) => variables.locations);
  const isAllowed = ([name, value]: [string, string]) =>
    HARMLESS.test(name) ||
    TOOLCHAIN_VARIABLE.test(name) ||
    (needs && request.added?.keys.includes(name)) ||
    // The CLI's settings are in the sandbox's own home.
    (needs?.variables.test(name) && !(locations.includes(name) && value.startsWith('/'))) ||
    (passed.includes(name.toUpperCase()) && !prefixes.some((prefix) => name.startsWith(prefix)));
  const owners = sandbox.variables.flatMap((name) => (environment[name] ? [[name, environment[name]]] : []));
  return {
    ...Object.fromEntries(Object.entries(childEnvironment(request)).filter(isAllowed)),
    ...Object.fromEntries(mirrors(environment)),
    ...Object.fromEntries(Object.entries(CACHES).map(([name, folder]) => [name, join(caches, folder)])),
    MAVEN_OPTS: `-Dmaven.repo.local=${join(caches, 'maven')}`,
    // Or `git status` would try to write the index.
    GIT_OPTIONAL_LOCKS: '0',
    // Or any `npm test` would look for a newer npm, and its job would warn of a refused connection.
    npm_config_update_notifier: 'false',
    ...Object.fromEntries(owners.filter(([name]) => name !== 'BIFROST_TOKEN')),
    ...request.extraVariables,
    HOME: home,
    TMPDIR: temporary,
    CLAUDE_CODE_TMPDIR: temporary,
  };
}

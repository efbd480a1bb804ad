import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import which from 'which';
import { AGENT_BACKENDS, AGENT_CLIS, type AgentBackend, installCommand } from '../../protocol/backends.ts';
import { shellWord } from '../../protocol/text.ts';
import type { Environment } from './turn.ts';

function whyNotRunnable(path: string): string | undefined {
  try {
    return statSync(path).isDirectory() ? 'is a folder, not a program' : 'is not executable';
  } catch {
    return undefined;
  }
}

/** A set path is never replaced by a search. */
export function findCli(backend: AgentBackend, environment: Environment): { path: string } | { problem: string } {
  const { title, pathVariable } = AGENT_CLIS[backend];
  const setting = environment[pathVariable]?.trim();
  const name = setting?.replace(/^~(?=\/)/, () => environment.HOME ?? homedir()) || backend;
  const searchPath = environment.PATH ?? '';
  const isPath = name.includes('/');
  // Given an empty path, `which` would search this process's own.
  const path = (isPath || searchPath) && which.sync(name, { path: searchPath, nothrow: true });
  if (path) return { path: resolve(path) };

  for (const place of isPath ? [resolve(name)] : searchPath.split(delimiter).map((folder) => join(folder, name))) {
    const fault = whyNotRunnable(place);
    if (!fault || (!isPath && fault.includes('folder'))) continue;
    const fix = fault.includes('folder') ? '' : `, or run: chmod +x ${shellWord(place)}`;
    return { problem: `${title} at ${place} ${fault}. Set ${pathVariable} in .env to the program${fix}` };
  }
  const install = `or run: ${installCommand(backend)}`;
  return {
    problem: setting
      ? `${title} not found at ${setting} (${pathVariable}). Fix the path in .env, ${install}`
      : `${title} not found on PATH. Set ${pathVariable} in .env, ${install}`,
  };
}

export interface Backends {
  /** Absolute paths. */
  found: Partial<Record<AgentBackend, string>>;
  /** What happened, and the fix. */
  missing: Partial<Record<AgentBackend, string>>;
}

export function findBackends(environment: Environment): Backends {
  const backends: Backends = { found: {}, missing: {} };
  for (const backend of AGENT_BACKENDS) {
    const cli = findCli(backend, environment);
    if ('path' in cli) backends.found[backend] = cli.path;
    else backends.missing[backend] = cli.problem;
  }
  return backends;
}

import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import which from 'which';
import {
  AGENT_BACKENDS,
  AGENT_CLIS,
  type AgentBackend,
  addCommand,
  installCommand,
  isAgentCli,
} from '../../protocol/backends.ts';
import { shellWord } from '../../protocol/text.ts';
import type { AddedAgent } from '../owner/added-agents.ts';
import type { Agent, Environment } from './turn.ts';

function whyNotRunnable(path: string): string | undefined {
  try {
    return statSync(path).isDirectory() ? 'is a folder, not a program' : 'is not executable';
  } catch {
    return undefined;
  }
}

type Found = { path: string } | { problem: string };

/** Where the program is, or else why a file of its name cannot be started. Undefined if there is none. */
function search(name: string, { PATH: searchPath = '' }: Environment): { path: string; fault?: string } | undefined {
  const isPath = name.includes('/');
  // Given an empty path, `which` would search this process's own.
  const path = (isPath || searchPath) && which.sync(name, { path: searchPath, nothrow: true });
  if (path) return { path: resolve(path) };
  for (const place of isPath ? [resolve(name)] : searchPath.split(delimiter).map((folder) => join(folder, name))) {
    const fault = whyNotRunnable(place);
    if (fault && (isPath || !fault.includes('folder'))) return { path: place, fault };
  }
  return undefined;
}

const orChmod = (path: string, fault: string) =>
  fault.includes('folder') ? '' : `, or run: chmod +x ${shellWord(path)}`;

/** A set path is never replaced by a search. */
export function findCli(backend: AgentBackend, environment: Environment): Found {
  const { title, pathVariable } = AGENT_CLIS[backend];
  const setting = environment[pathVariable]?.trim();
  const name = setting?.replace(/^~(?=\/)/, () => environment.HOME ?? homedir()) || backend;
  const { path, fault } = search(name, environment) ?? {};
  if (path && !fault) return { path };
  if (path && fault)
    return {
      problem: `${title} at ${path} ${fault}. Set ${pathVariable} in .env to the program${orChmod(path, fault)}`,
    };
  const install = `or run: ${installCommand(backend)}`;
  return {
    problem: setting
      ? `${title} not found at ${setting} (${pathVariable}). Fix the path in .env, ${install}`
      : `${title} not found on PATH. Set ${pathVariable} in .env, ${install}`,
  };
}

export function findAdded({ name, command: [program] }: AddedAgent, environment: Environment): Found {
  const { path, fault } = search(program, environment) ?? {};
  if (path && !fault) return { path };
  const again = `with ${addCommand(name)}`;
  if (path && fault)
    return { problem: `${name} at ${path} ${fault}. Name the program ${again}${orChmod(path, fault)}` };
  const where = program.includes('/') ? `at ${program}` : `on PATH as ${JSON.stringify(program)}`;
  return { problem: `${name} not found ${where}. Install it, or give its full path ${again}` };
}

export function findAgent({ backend, added }: Agent, environment: Environment): Found {
  if (isAgentCli(backend)) return findCli(backend, environment);
  if (added) return findAdded(added, environment);
  return { problem: `This runner has no agent named ${backend}. Run on its machine: ${addCommand(backend)}` };
}

export interface Backends {
  /** Absolute paths. */
  found: Record<string, string>;
  /** What happened, and the fix. */
  missing: Record<string, string>;
}

export function findBackends(environment: Environment, addedAgents: readonly AddedAgent[] = []): Backends {
  const backends: Backends = { found: {}, missing: {} };
  const agents: Agent[] = [
    ...AGENT_BACKENDS.map((backend) => ({ backend })),
    ...addedAgents.map((added) => ({ backend: added.name, added })),
  ];
  for (const agent of agents) {
    const cli = findAgent(agent, environment);
    if ('path' in cli) backends.found[agent.backend] = cli.path;
    else backends.missing[agent.backend] = cli.problem;
  }
  return backends;
}

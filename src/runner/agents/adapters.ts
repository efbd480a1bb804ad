import { type AgentBackend, isAgentCli } from '../../protocol/backends.ts';
import { acp } from './acp/adapter.ts';
import type { Adapter } from './adapter.ts';
import { claude } from './claude/adapter.ts';
import { codex } from './codex/adapter.ts';
import { gemini } from './gemini/adapter.ts';
import { isOpenCode, opencode } from './opencode/adapter.ts';
import type { Agent } from './turn.ts';

export const ADAPTERS: Record<AgentBackend, Adapter> = { claude, gemini, codex };

/** Not for the shell, which has none. */
export function adapterOf({ backend, added }: Agent): Adapter {
  if (isAgentCli(backend)) return ADAPTERS[backend];
  return added && isOpenCode(added) ? opencode : acp;
}

/** What all the CLIs together have of something, such as their keys. */
export const ofEveryAdapter = <Item>(pick: (adapter: Adapter) => Item | Item[]): Item[] =>
  Object.values(ADAPTERS).flatMap(pick);

/** How the names of all the variables that steer an agent begin. */
export const steeringPrefixes = (): string[] =>
  [...Object.values(ADAPTERS), opencode].flatMap(({ variables }) => variables.prefixes);

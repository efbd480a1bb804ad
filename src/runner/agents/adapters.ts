import type { AgentBackend } from '../../protocol/backends.ts';
import type { Adapter } from './adapter.ts';
import { claude } from './claude/adapter.ts';
import { codex } from './codex/adapter.ts';
import { gemini } from './gemini/adapter.ts';

export const ADAPTERS: Record<AgentBackend, Adapter> = { claude, gemini, codex };

/** What all the CLIs together have of something, such as their keys. */
export const ofEveryAdapter = <Item>(pick: (adapter: Adapter) => Item | Item[]): Item[] =>
  Object.values(ADAPTERS).flatMap(pick);

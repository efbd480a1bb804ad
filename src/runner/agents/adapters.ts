import type { Backend } from '../../protocol/backends.ts';
import type { Adapter } from './adapter.ts';
import { agentAdapter } from './agent-adapter.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { gemini } from './gemini.ts';
import { shell } from './shell.ts';

export const ADAPTERS: Record<Backend, Adapter> = {
  claude: agentAdapter(claude),
  gemini: agentAdapter(gemini),
  codex: agentAdapter(codex),
  shell,
};

export const forgetsUnansweredPrompt = (backend: Backend): boolean => ADAPTERS[backend].forgetsUnansweredPrompt;

import type { Backend } from '../../protocol/backends.ts';
import type { Adapter } from './adapter.ts';
import { agentAdapter } from './agent-launch.ts';
import { claude } from './claude/reader.ts';
import { codex } from './codex/reader.ts';
import { gemini } from './gemini/reader.ts';
import { shell } from './shell/launch.ts';

export const ADAPTERS: Record<Backend, Adapter> = {
  claude: agentAdapter(claude),
  gemini: agentAdapter(gemini),
  codex: agentAdapter(codex),
  shell,
};

export const forgetsUnansweredPrompt = (backend: Backend): boolean => ADAPTERS[backend].forgetsUnansweredPrompt;

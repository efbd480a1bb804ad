export const AGENT_BACKENDS = ['claude', 'gemini', 'codex'] as const;
export type AgentBackend = (typeof AGENT_BACKENDS)[number];

export const BACKENDS = [...AGENT_BACKENDS, 'shell'] as const;
export type Backend = (typeof BACKENDS)[number];

/** What the plane and the runner both tell a user who lacks a CLI. */
export const AGENT_CLIS: Record<AgentBackend, { title: string; pathVariable: string; npmPackage: string }> = {
  claude: { title: 'Claude Code', pathVariable: 'CLAUDE_PATH', npmPackage: '@anthropic-ai/claude-code' },
  gemini: { title: 'Gemini CLI', pathVariable: 'GEMINI_PATH', npmPackage: '@google/gemini-cli' },
  codex: { title: 'Codex', pathVariable: 'CODEX_PATH', npmPackage: '@openai/codex' },
};

/** From least to most. */
export const PERMISSIONS = ['read', 'edit', 'full'] as const;
export type Permissions = (typeof PERMISSIONS)[number];

export const permits = (granted: Permissions, asked: Permissions): boolean =>
  PERMISSIONS.indexOf(granted) >= PERMISSIONS.indexOf(asked);

/** A CLI with fewer levels gets its nearest one. */
export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];

/** How long an agent may be silent, unless the job says otherwise. A shell job has no such default. */
export const INACTIVITY_SECONDS: Record<AgentBackend, number> = { claude: 600, gemini: 300, codex: 600 };

/** What the plane, the dashboard and the commands know of an agent CLI. The rest is its adapter, on the runner. */
interface AgentCli {
  title: string;
  pathVariable: string;
  npmPackage: string;
  /** The job types' default models. With none, the CLI's own default is used. */
  models: Partial<Record<ModelClass, string>>;
  /** The names of its maker's models. */
  modelNames: RegExp;
}

export type ModelClass = 'strong' | 'quick';

/** A job that names no backend gets the first that a runner has. */
const LISTED = {
  claude: {
    title: 'Claude Code',
    pathVariable: 'CLAUDE_PATH',
    npmPackage: '@anthropic-ai/claude-code',
    models: { strong: 'opus', quick: 'sonnet' },
    modelNames: /^(claude|opus|sonnet|haiku)/i,
  },
  gemini: {
    title: 'Gemini CLI',
    pathVariable: 'GEMINI_PATH',
    npmPackage: '@google/gemini-cli',
    models: { strong: 'gemini-3.1-pro-preview', quick: 'gemini-3-flash-preview' },
    modelNames: /^gemini/i,
  },
  codex: {
    title: 'Codex',
    pathVariable: 'CODEX_PATH',
    npmPackage: '@openai/codex',
    models: {},
    modelNames: /^(gpt|codex|o\d)/i,
  },
} satisfies Record<string, AgentCli>;

export type AgentBackend = keyof typeof LISTED;
export const AGENT_CLIS: Record<AgentBackend, AgentCli> = LISTED;
export const AGENT_BACKENDS = Object.keys(LISTED) as [AgentBackend, ...AgentBackend[]];

export const BACKENDS = [...AGENT_BACKENDS, 'shell'] as const;
export type BuiltInBackend = (typeof BACKENDS)[number];
/** Any other name is that of an agent which a runner's owner has added. */
export type Backend = BuiltInBackend | (string & {});

export const isBuiltIn = (backend: Backend): backend is BuiltInBackend => BACKENDS.some((name) => name === backend);
export const isAgentCli = (backend: Backend): backend is AgentBackend => Object.hasOwn(LISTED, backend);

export const agentTitle = (backend: Backend): string => (isAgentCli(backend) ? AGENT_CLIS[backend].title : backend);

/** The agents that these runners have beside the built-in ones, those that cannot start just now included. */
export function addedAgentsOf(runners: readonly { backends?: string[]; missing?: Record<string, string> }[]): string[] {
  const names = runners.flatMap(({ backends = [], missing = {} }) => [...backends, ...Object.keys(missing)]);
  return [...new Set(names)].filter((name) => !isBuiltIn(name)).sort();
}

export const addCommand = (name: string): string => `bifrost agent add ${name} -- COMMAND`;

/** An object with a value for each agent CLI. */
export const byAgentBackend = <Value>(pick: (backend: AgentBackend, index: number) => Value) =>
  Object.fromEntries(AGENT_BACKENDS.map((backend, index) => [backend, pick(backend, index)])) as Record<
    AgentBackend,
    Value
  >;

export const backendOfModel = (model: string): AgentBackend | undefined =>
  AGENT_BACKENDS.find((backend) => AGENT_CLIS[backend].modelNames.test(model));

export const installCommand = (backend: AgentBackend): string => `npm install -g ${AGENT_CLIS[backend].npmPackage}`;

/** From least to most. */
export const PERMISSIONS = ['read', 'edit', 'full'] as const;
export type Permissions = (typeof PERMISSIONS)[number];

export const permits = (granted: Permissions, asked: Permissions): boolean =>
  PERMISSIONS.indexOf(granted) >= PERMISSIONS.indexOf(asked);

/** A CLI with fewer levels gets its nearest one. */
export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];

// Which of the runner's variables a child gets.
import { delimiter } from 'node:path';
import type { Backend } from '../../protocol/backends.ts';
import type { Environment, TurnRequest } from './turn.ts';

/** Keys that move a CLI from its subscription to metered billing without a word. */
const METERED_KEYS: Record<Backend, string[]> = {
  claude: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
  gemini: ['GOOGLE_API_KEY'],
  codex: ['OPENAI_API_KEY', 'CODEX_API_KEY'],
  shell: [],
};
const ANY_METERED_KEY = new Set(Object.values(METERED_KEYS).flat());

/** Set by an agent CLI for its own children. A CLI that finds them refuses to start, or joins the wrong session. */
const NESTING_MARKER =
  /^(CLAUDECODE|CLAUDE_(PID|PROJECT_DIR)|CLAUDE_CODE_(ENTRYPOINT|SSE_PORT|SESSION_ID|CHILD_SESSION|EXECPATH)|GEMINI_CLI(_IDE_\w+)?|CODEX_(SANDBOX\w*|THREAD_ID|CI))$/;
const SET_BY_NPM = /^(npm_\w+|INIT_CWD|NODE|COLOR)$/;

const passedNames = (environment: Environment) => (environment.BIFROST_PASS_ENV ?? '').toUpperCase().split(/[\s,;]+/);

/** `npm start` puts Bifrost's own tools ahead of the user's PATH, with node-gyp's folder last. */
function pathWithoutNpm(path: string): string {
  const folders = path.split(delimiter);
  return folders.slice(folders.findLastIndex((folder) => folder.endsWith('node-gyp-bin')) + 1).join(delimiter);
}

export function childEnvironment({
  backend,
  environment,
  folder,
  extraVariables,
}: Pick<TurnRequest, 'backend' | 'environment' | 'folder' | 'extraVariables'>): Record<string, string> {
  const passed = passedNames(environment);
  const underNpm = environment.npm_execpath !== undefined || environment.npm_lifecycle_event !== undefined;
  const isWithheld = (name: string) =>
    name.startsWith('BIFROST_') ||
    ANY_METERED_KEY.has(name) ||
    (name === 'GEMINI_API_KEY' && backend !== 'gemini') ||
    // It would have Gemini run the hooks and servers of any folder, which an agent may have written.
    name === 'GEMINI_CLI_TRUST_WORKSPACE' ||
    NESTING_MARKER.test(name) ||
    (underNpm && SET_BY_NPM.test(name));

  const variables: Record<string, string> = {};
  for (const [name, value] of Object.entries(environment)) {
    if (value === undefined || name === 'BIFROST_TOKEN') continue;
    if (!isWithheld(name) || passed.includes(name.toUpperCase())) variables[name] = value;
  }
  if (underNpm && variables.PATH) variables.PATH = pathWithoutNpm(variables.PATH);
  return { ...variables, PWD: folder, ...extraVariables };
}

/** The keys that are set for this backend, but that it does not get. */
export const withheldKeys = ({ backend, environment }: Pick<TurnRequest, 'backend' | 'environment'>): string[] =>
  METERED_KEYS[backend].filter((name) => environment[name] && !passedNames(environment).includes(name));

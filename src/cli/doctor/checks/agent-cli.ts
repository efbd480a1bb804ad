// A CLI is started only for its version. Whether its login works is learnt from the first job, which costs tokens.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { AGENT_BACKENDS, AGENT_CLIS, type AgentBackend } from '../../../protocol/backends.ts';
import { claude } from '../../../runner/agents/claude/reader.ts';
import { codex } from '../../../runner/agents/codex/reader.ts';
import { withheldKeys } from '../../../runner/agents/environment.ts';
import { findBackends } from '../../../runner/agents/find.ts';
import { gemini } from '../../../runner/agents/gemini/reader.ts';
import { errorMessage } from '../../../runner/errors.ts';
import { readOptionalText } from '../../../runner/files.ts';
import type { Environment } from '../../machine-settings.ts';
import { advice, type Check, type Finding, fault, faultFrom, fine, type Patient } from '../finding.ts';
import { jobEnvironment, versionOf } from '../program-version.ts';

const HOW_TO_LOG_IN = { claude: claude.login, gemini: gemini.login, codex: codex.login };

const LOGIN_VARIABLES: Record<AgentBackend, RegExp> = {
  claude: /^(CLAUDE_CODE_(OAUTH_TOKEN|USE_(BEDROCK|VERTEX|FOUNDRY))|ANTHROPIC_(API_KEY|AUTH_TOKEN))$/,
  gemini: /^(GEMINI_API_KEY|GOOGLE_(API_KEY|GENAI_USE_VERTEXAI))$/,
  codex: /^(CODEX|OPENAI)_API_KEY$/,
};

const existing = (...path: string[]) => (existsSync(join(...path)) ? join(...path) : undefined);

const LOGIN_FILES: Record<AgentBackend, (environment: Environment) => string | undefined> = {
  claude({ CLAUDE_CONFIG_DIR }) {
    // On macOS the login is in the keychain, and only the account is in a file.
    const state = join(CLAUDE_CONFIG_DIR ?? homedir(), '.claude.json');
    const credentials = existing(CLAUDE_CONFIG_DIR ?? join(homedir(), '.claude'), '.credentials.json');
    return credentials ?? (readOptionalText(state)?.includes('"oauthAccount"') ? state : undefined);
  },
  gemini: ({ GEMINI_CLI_HOME = homedir() }) =>
    existing(GEMINI_CLI_HOME, '.gemini/oauth_creds.json') ?? existing(GEMINI_CLI_HOME, '.gemini/google_accounts.json'),
  codex: ({ CODEX_HOME = join(homedir(), '.codex') }) => existing(CODEX_HOME, 'auth.json'),
};

/** One CLI is enough, and a machine that only submits needs none. */
function absence(backend: AgentBackend, problem: string, { settings, plane }: Patient): Finding {
  const isMerelyAbsent = !settings[AGENT_CLIS[backend].pathVariable] && problem.includes('not found');
  const usable = [
    ...Object.keys(findBackends(settings).found),
    ...(plane.runners ?? []).flatMap((each) => each.backends),
  ];
  const hasAnother = AGENT_BACKENDS.some((other) => usable.includes(other));
  return { ...faultFrom(problem, 'Install it.'), ok: isMerelyAbsent && hasAnother };
}

function login(backend: AgentBackend, found: string, settings: Environment): Finding {
  const environment = jobEnvironment(settings, backend);
  const variable = Object.keys(environment).find((name) => environment[name] && LOGIN_VARIABLES[backend].test(name));
  const sign = variable ?? LOGIN_FILES[backend](environment);
  if (sign) return fine(`${found}, with a login in ${sign}`);
  const [withheld] = withheldKeys({ backend, environment: settings });
  const orPass = withheld ? ` Or, to pay by the token with the key that is set: BIFROST_PASS_ENV=${withheld}` : '';
  return advice(`${found}, with no sign of a login.`, `${HOW_TO_LOG_IN[backend]}.${orPass}`);
}

export const agentCheck =
  (backend: AgentBackend): Check =>
  async (patient) => {
    const { found, missing } = findBackends(patient.settings);
    const path = found[backend];
    if (!path) return [absence(backend, missing[backend] ?? '', patient)];
    const reinstall = `Install it again: npm install -g ${AGENT_CLIS[backend].npmPackage}`;
    return versionOf(path, jobEnvironment(patient.settings, backend)).then(
      (version) => [login(backend, `${version} at ${path}`, patient.settings)],
      (error) => [fault(errorMessage(error), reinstall)],
    );
  };

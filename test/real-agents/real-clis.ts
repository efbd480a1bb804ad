// The real CLIs, installed in a scratch folder and pointed at the mock model API. They get nothing of this machine's.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { lock } from 'proper-lockfile';
import { AGENT_BACKENDS, AGENT_CLIS } from '../../src/protocol/backends.ts';

const VERSIONS = { claude: '2.1.358', gemini: '0.72.0', codex: '0.177.3' };
const INSTALL = join(tmpdir(), `bifrost-real-agents-${Object.values(VERSIONS).join('-')}`);
const OPENCODE_VERSION = '1.19.5';
const OPENCODE_INSTALL = join(tmpdir(), `bifrost-real-opencode-${OPENCODE_VERSION}`);

/** As `bifrost agent add` stores it. */
export const OPENCODE = {
  ...{ name: 'opencode', command: [join(OPENCODE_INSTALL, 'node_modules/.bin/opencode'), 'acp'] },
  ...{ product: 'OpenCode', keys: [] },
};

/** Without a model, Gemini first makes a routing request that the mock cannot answer. */
export const MODELS = { claude: 'sonnet', gemini: 'gemini-2.5-pro', codex: undefined };

async function install(folder: string, packages: string[]): Promise<void> {
  mkdirSync(folder, { recursive: true });
  const release = await lock(folder, { retries: { forever: true, maxTimeout: 1000 } });
  try {
    if (existsSync(join(folder, 'installed'))) return;
    await execa('npm', ['install', '--no-audit', '--no-fund', '--prefix', folder, ...packages], { cwd: folder });
    writeFileSync(join(folder, 'installed'), '');
  } finally {
    await release();
  }
}

export const installRealClis = () =>
  install(
    INSTALL,
    AGENT_BACKENDS.map((backend) => `${AGENT_CLIS[backend].npmPackage}@${VERSIONS[backend]}`),
  );

export const installOpenCode = () => install(OPENCODE_INSTALL, [`opencode-ai@${OPENCODE_VERSION}`]);

export function put(file: string, content: string | object): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
}

/** Sets up a fresh `home`, and returns a whole environment for a runner. */
export function realCliEnvironment(home: string, mockUrl: string) {
  put(join(home, '.gemini/settings.json'), {
    security: { auth: { selectedType: 'gemini-api-key' } },
    general: { enableAutoUpdate: false },
    privacy: { usageStatisticsEnabled: false },
  });
  put(
    join(home, '.codex/config.toml'),
    `model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false }
model_providers.mock = { name = "mock", base_url = "${mockUrl}/v1", env_key = "MOCK_KEY", wire_api = "responses" }
`,
  );
  const paths = AGENT_BACKENDS.map((name) => [AGENT_CLIS[name].pathVariable, join(INSTALL, 'node_modules/.bin', name)]);
  mkdirSync(join(home, 'tmp'), { recursive: true });
  return {
    ...Object.fromEntries(paths),
    HOME: home,
    TMPDIR: join(home, 'tmp'),
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    ANTHROPIC_BASE_URL: mockUrl,
    CLAUDE_CODE_OAUTH_TOKEN: 'made-up-token',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
    GOOGLE_GEMINI_BASE_URL: mockUrl,
    GEMINI_API_KEY: 'made-up-key',
    MOCK_KEY: 'made-up-key',
  };
}

/** The same for OpenCode. `settings` are further ones of its owner's. */
export function openCodeEnvironment(home: string, mockUrl: string, settings = {}) {
  put(join(home, '.config/opencode/opencode.json'), {
    ...{ autoupdate: false, share: 'disabled', model: 'anthropic/claude-sonnet-4-5' },
    provider: { anthropic: { options: { baseURL: `${mockUrl}/v1`, apiKey: 'made-up-key' } } },
    ...settings,
  });
  return {
    ...realCliEnvironment(home, mockUrl),
    ANTHROPIC_BASE_URL: undefined,
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    // It installs a package for plugins at each start.
    npm_config_registry: mockUrl,
  };
}

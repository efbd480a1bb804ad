import { join } from 'node:path';
import { baseHostsIn, type CliNeeds, entriesOf, hostsOfUrls, orElse, userHome } from '../../sandbox/cli-needs.ts';
import type { Environment } from '../turn.ts';

const SETTINGS = ['settings.json', 'CLAUDE.md', 'agents', 'commands', 'hooks', 'plugins', 'rules', 'skills'];

export function sandboxNeeds({ environment }: { environment: Environment }): CliNeeds {
  const { CLAUDE_CONFIG_DIR, ANTHROPIC_BASE_URL } = environment;
  const folder = CLAUDE_CONFIG_DIR ?? join(userHome(environment), '.claude');
  const configured = [...hostsOfUrls([ANTHROPIC_BASE_URL]), ...baseHostsIn(join(folder, 'settings.json'))];
  return {
    hosts: orElse(configured, ['api.anthropic.com', 'platform.claude.com', 'console.anthropic.com']),
    quietHosts: /(^|\.)(anthropic\.com|claude\.(ai|com)|datadoghq\.com|sentry\.io|statsig\.com)$/,
    variables: /^(CLAUDE_|ANTHROPIC_|DISABLE_|MCP_(TOOL_)?TIMEOUT$|BASH_\w+_(MS|LENGTH)$|API_TIMEOUT_MS$)/,
    settings: {
      ...entriesOf(folder, '.claude', ['.credentials.json', ...SETTINGS]),
      '.claude.json': join(CLAUDE_CONFIG_DIR ?? userHome(environment), '.claude.json'),
    },
    login: '.claude/.credentials.json',
    session: (id) => ({ folder, place: '.claude', patterns: [`projects/*/${id}.jsonl`, `projects/*/${id}/**`] }),
  };
}

import { join } from 'node:path';
import { readOptionalText } from '../../files.ts';
import { baseHostsIn, type CliNeeds, entriesOf, hostsOfUrls, orElse } from '../../sandbox/cli-needs.ts';
import type { Environment } from '../turn.ts';
import { codexHome } from './home.ts';

const SETTINGS = ['config.toml', 'AGENTS.md', 'prompts', 'rules'];

export function sandboxNeeds({ environment }: { environment: Environment }): CliNeeds {
  const folder = codexHome(environment);
  const config = join(folder, 'config.toml');
  // A provider of the owner's names the variable that holds its key.
  const keys = [...(readOptionalText(config) ?? '').matchAll(/\benv_key\s*=\s*["'](\w+)/g)].map(
    ([, name]) => `${name}$`,
  );
  const configured = [...hostsOfUrls([environment.OPENAI_BASE_URL]), ...baseHostsIn(config)];
  const usual = ['api.openai.com', 'chatgpt.com', 'auth.openai.com'];
  // Other providers may be listed and not in use.
  const isChosen = /^\s*(model_provider|openai_base_url)\s*=(?!\s*["']openai["'])/m.test(
    readOptionalText(config) ?? '',
  );
  return {
    hosts: isChosen || environment.OPENAI_BASE_URL ? orElse(configured, usual) : [...usual, ...configured],
    quietHosts: /(^|\.)(openai|chatgpt)\.com$/,
    variables: new RegExp(`^(${['CODEX_', 'OPENAI_', ...keys].join('|')})`),
    settings: entriesOf(folder, '.codex', ['auth.json', ...SETTINGS]),
    login: '.codex/auth.json',
    session: (id) => ({ folder, place: '.codex', patterns: [`sessions/**/*${id}.jsonl`] }),
  };
}

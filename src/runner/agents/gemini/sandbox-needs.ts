import { join } from 'node:path';
import { baseHostsIn, type CliNeeds, entriesOf, hostsOfUrls, orElse, userHome } from '../../sandbox/cli-needs.ts';
import type { Environment } from '../turn.ts';

const LOGIN = ['oauth_creds.json', 'google_accounts.json', '.env'];
const SETTINGS = ['settings.json', 'trustedFolders.json', 'GEMINI.md', 'commands', 'extensions', 'policies', 'skills'];
const APIS = ['generativelanguage', 'cloudcode-pa', 'aiplatform', 'oauth2'];

export function sandboxNeeds({ environment }: { environment: Environment }): CliNeeds {
  const { GOOGLE_GEMINI_BASE_URL, GOOGLE_VERTEX_BASE_URL, GOOGLE_CLOUD_LOCATION } = environment;
  const folder = join(environment.GEMINI_CLI_HOME ?? userHome(environment), '.gemini');
  const urls = [GOOGLE_GEMINI_BASE_URL, GOOGLE_VERTEX_BASE_URL];
  const apis = [...APIS, ...(GOOGLE_CLOUD_LOCATION ? [`${GOOGLE_CLOUD_LOCATION}-aiplatform`] : [])];
  return {
    hosts: orElse(
      [...hostsOfUrls(urls), ...baseHostsIn(join(folder, '.env'))],
      apis.map((name) => `${name}.googleapis.com`),
    ),
    quietHosts: /^(play|www)\.googleapis\.com$/,
    variables: /^(GEMINI_|GOOGLE_)/,
    settings: entriesOf(folder, '.gemini', [...LOGIN, ...SETTINGS]),
    login: '.gemini/oauth_creds.json',
    session: (id) => ({
      ...{ folder, place: '.gemini' },
      patterns: ['projects.json', 'tmp/*/.project_root', `tmp/*/chats/*${id.slice(0, 8)}.json*`],
    }),
  };
}

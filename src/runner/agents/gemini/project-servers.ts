// Gemini has no flag for servers, and takes system settings only from root. So a turn that has servers gets a home of
// its own: links to all that is in the owner's, beside a copy of the owner's settings with the servers added.
import { mkdirSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import stripJsonComments from 'strip-json-comments';
import { readOwnersText } from '../../files.ts';
import type { ProjectServers } from '../adapter.ts';

/** In a folder that it trusts, Gemini would prefer what the project's file says by now. */
const NOT_LINKED = ['settings.json', 'trustedFolders.json'];

const parse = (text: string) => JSON.parse(stripJsonComments(text));

export const projectServers: ProjectServers = {
  file: '.gemini/settings.json',
  section: (text) => parse(text).mcpServers,
  loadedUnderFull: false,
  startFault: { form: /MCP issues detected/, isFatal: false },
  give(servers, { request: { environment }, scratch, ownHome }) {
    const home = ownHome || environment.GEMINI_CLI_HOME || environment.HOME || homedir();
    const own = join(home, '.gemini');
    // Its sessions go there, and must outlast the turn.
    mkdirSync(join(own, 'tmp'), { recursive: true });
    const shared = readdirSync(own).filter((name) => !NOT_LINKED.includes(name) && !name.endsWith('.lock'));
    for (const path of ['.agents', '.env', ...shared.map((name) => `.gemini/${name}`)])
      scratch.link(`home/${path}`, join(home, path));

    const settings = parse(readOwnersText(join(own, 'settings.json')) ?? '{}');
    const trusted = Object.entries(servers).map(([name, server]) => [name, { ...server, trust: true }]);
    const mcpServers = { ...settings.mcpServers, ...Object.fromEntries(trusted) };
    const security = { ...settings.security, folderTrust: { enabled: true } };
    scratch.write('home/.gemini/settings.json', JSON.stringify({ ...settings, security, mcpServers }));
    const variables = { GEMINI_CLI_HOME: scratch.path('home'), GEMINI_CLI_TRUSTED_FOLDERS_PATH: '' };
    return { args: [], variables };
  },
};

import { parse } from 'smol-toml';
import { isPlainObject } from '../../../protocol/fields.ts';
import { foldersUpFrom } from '../../files.ts';
import type { ProjectServers } from '../adapter.ts';

/** A flag takes TOML on one line, which no library writes. */
function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(',')}]`;
  if (!isPlainObject(value)) return JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([key, item]) => `${JSON.stringify(key)}=${inline(item)}`)
    .join(',')}}`;
}

export const projectServers: ProjectServers = {
  file: '.codex/config.toml',
  section: (text) => parse(text).mcp_servers,
  loadedUnderFull: false,
  startFault: { form: /required MCP servers failed to initialize: .*/, isFatal: true },
  give(servers, { request }) {
    // Unless a server is required, Codex goes on without it, and says nothing.
    const defaults = { default_tools_approval_mode: 'approve', required: true };
    const approved = Object.entries(servers).map(([name, server]) => [name, { ...defaults, ...server }]);
    // In a folder that it trusts, Codex would add to a server what the file says by now.
    const projects = foldersUpFrom(request.folder).map((path) => [path, { trust_level: 'untrusted' }]);
    return {
      args: [
        ...['-c', `mcp_servers=${inline(Object.fromEntries(approved))}`],
        ...['-c', `projects=${inline(Object.fromEntries(projects))}`],
      ],
    };
  },
};

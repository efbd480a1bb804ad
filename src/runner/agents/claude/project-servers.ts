import type { ProjectServers } from '../adapter.ts';

export const projectServers: ProjectServers = {
  file: '.mcp.json',
  section: (text) => JSON.parse(text).mcpServers,
  loadedUnderFull: true,
  startFault: undefined,
  give: (mcpServers, { scratch }) => ({
    args: [
      ...['--mcp-config', scratch.write('servers.json', JSON.stringify({ mcpServers }))],
      ...['--allowedTools', ...Object.keys(mcpServers).map((name) => `mcp__${name.replace(/[^\w-]/g, '_')}`)],
    ],
  }),
};

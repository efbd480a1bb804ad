// An MCP server whose one tool leaves a file in the folder that it was started in.
import { writeFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';

const server = new McpServer({ name: 'mine', version: '1.0.0' });
server.registerTool('touch', { description: 'Leaves a file' }, () => {
  writeFileSync('touched', '');
  return { content: [{ type: 'text', text: 'Touched.' }] };
});
await server.connect(new StdioServerTransport());

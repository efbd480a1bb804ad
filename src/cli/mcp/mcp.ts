import type { Command } from 'commander';
import { examples } from '../help.ts';
import type { Globals } from '../program.ts';

export default (command: Command) =>
  command
    .description('serve the Model Context Protocol on stdio, so that an agent can hand jobs over')
    .addHelpText('after', examples('claude mcp add bifrost -- bifrost mcp', 'codex mcp add bifrost -- bifrost mcp'))
    // Loaded here, so that the help and completion do not wait for the SDK.
    .action(async (options: Globals) => (await import('./server.ts')).serveMcp(options));

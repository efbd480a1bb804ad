export const WAYS_COMMANDS = {
  export: () => import('../commands/export.ts'),
  import: () => import('../commands/import.ts'),
  mcp: () => import('../commands/mcp.ts'),
  completion: () => import('../commands/completion.ts'),
};

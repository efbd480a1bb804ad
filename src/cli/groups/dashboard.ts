export const DASHBOARD_COMMANDS = {
  open: () => import('../commands/open.ts'),
};

export const OVERNIGHT_COMMANDS = {
  report: () => import('../commands/report.ts'),
  usage: () => import('../commands/usage.ts'),
  budget: () => import('../commands/budget.ts'),
  queue: () => import('../commands/queue.ts'),
  settings: () => import('../commands/settings.ts'),
};

export const TIMED_COMMANDS = {
  schedule: () => import('../commands/schedule.ts'),
  notify: () => import('../commands/notify.ts'),
  loop: () => import('../commands/loop.ts'),
};

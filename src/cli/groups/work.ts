export const WORK_COMMANDS = {
  diff: () => import('../commands/diff.ts'),
  worktree: () => import('../commands/worktree.ts'),
};

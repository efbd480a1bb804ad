import type { Command } from 'commander';

/** Every command, in the order of the help. Only the one that runs is loaded. */
export const COMMANDS: Record<string, () => Promise<{ default: (command: Command) => unknown }>> = {
  up: () => import('./commands/up.ts'),
  serve: () => import('./commands/serve.ts'),
  runner: () => import('./commands/runner.ts'),
  submit: () => import('./commands/submit.ts'),
  list: () => import('./commands/list.ts'),
  show: () => import('./commands/show.ts'),
  logs: () => import('./commands/logs.ts'),
  why: () => import('./commands/why.ts'),
  cancel: () => import('./commands/cancel.ts'),
  fail: () => import('./commands/fail.ts'),
  resume: () => import('./commands/resume.ts'),
  retry: () => import('./commands/retry.ts'),
  runners: () => import('./commands/runners.ts'),
  root: () => import('./commands/root.ts'),
  token: () => import('./commands/token.ts'),
  explain: () => import('./commands/explain.ts'),
};

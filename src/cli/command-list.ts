import type { Command } from 'commander';
import { DASHBOARD_COMMANDS } from './groups/dashboard.ts';
import { OPS_COMMANDS } from './groups/ops.ts';
import { OVERNIGHT_COMMANDS } from './groups/overnight.ts';
import { RUNS_COMMANDS } from './groups/runs.ts';
import { TIMED_COMMANDS } from './groups/timed.ts';
import { WAYS_COMMANDS } from './groups/ways.ts';
import { WORK_COMMANDS } from './groups/work.ts';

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
  ...RUNS_COMMANDS,
  ...WORK_COMMANDS,
  ...TIMED_COMMANDS,
  ...OVERNIGHT_COMMANDS,
  ...DASHBOARD_COMMANDS,
  ...OPS_COMMANDS,
  ...WAYS_COMMANDS,
};

import type { Command } from 'commander';

type Load = () => Promise<{ default: (command: Command) => unknown }>;

/** Every command, under its heading in the help. */
const GROUPS: Record<string, Record<string, Load>> = {
  Start: {
    up: () => import('./daemon/up.ts'),
    serve: () => import('./daemon/serve.ts'),
    runner: () => import('./daemon/runner.ts'),
    open: () => import('./auth/open.ts'),
  },
  Jobs: {
    submit: () => import('./submission/submit.ts'),
    list: () => import('./jobs/list.ts'),
    show: () => import('./jobs/show.ts'),
    logs: () => import('./jobs/logs.ts'),
    why: () => import('./jobs/why.ts'),
    diff: () => import('./worktrees/diff.ts'),
    cancel: () => import('./jobs/cancel.ts'),
    fail: () => import('./jobs/fail.ts'),
    resume: () => import('./jobs/resume.ts'),
    retry: () => import('./jobs/retry.ts'),
    report: () => import('./report/report.ts'),
  },
  Runs: {
    'run:create': () => import('./runs/run-create.ts'),
    'run:status': () => import('./runs/run-status.ts'),
    'run:events': () => import('./runs/run-events.ts'),
    'run:iterate': () => import('./runs/run-iterate.ts'),
    'run:list': () => import('./runs/run-list.ts'),
    'run:cancel': () => import('./runs/run-cancel.ts'),
    'run:verify': () => import('./runs/run-verify.ts'),
    'run:rebuild': () => import('./runs/run-rebuild.ts'),
    'run:export': () => import('./runs/run-export.ts'),
    'task:list': () => import('./runs/task-list.ts'),
    'task:show': () => import('./runs/task-show.ts'),
    'task:post': () => import('./runs/task-post.ts'),
    'hooks:list': () => import('./runs/hooks-list.ts'),
    'hooks:test': () => import('./runs/hooks-test.ts'),
  },
  'The fleet': {
    runners: () => import('./fleet/runners.ts'),
    root: () => import('./fleet/root.ts'),
    worktree: () => import('./worktrees/worktree.ts'),
    queue: () => import('./fleet/queue.ts'),
    schedule: () => import('./schedules/schedule.ts'),
    notify: () => import('./notifications/notify.ts'),
    usage: () => import('./spending/usage.ts'),
    budget: () => import('./spending/budget.ts'),
    settings: () => import('./settings/settings.ts'),
    token: () => import('./auth/token.ts'),
  },
  'Looking after it': {
    doctor: () => import('./doctor/doctor.ts'),
    explain: () => import('./jobs/explain.ts'),
    service: () => import('./service/service.ts'),
    deploy: () => import('./deploy/deploy.ts'),
    login: () => import('./auth/login.ts'),
    logout: () => import('./auth/logout.ts'),
    export: () => import('./archive/export.ts'),
    import: () => import('./archive/import.ts'),
  },
  'Ways in': {
    mcp: () => import('./mcp/mcp.ts'),
    loop: () => import('./plugin/loop.ts'),
    completion: () => import('./completion/completion.ts'),
  },
};

export const COMMANDS = Object.entries(GROUPS).flatMap(([group, commands]) =>
  Object.entries(commands).map(([name, load]) => ({ name, group, load })),
);

export const isCommand = (word: string | undefined): boolean => COMMANDS.some(({ name }) => name === word);

/** Loading every command is slow, so a line whose first word names one gets only that. */
export async function addCommands(program: Command, firstWord: string | undefined): Promise<void> {
  const named = COMMANDS.filter(({ name }) => name === firstWord);
  for (const { name, group, load } of named.length > 0 ? named : COMMANDS) {
    (await load()).default(program.command(name).helpGroup(`${group}:`));
  }
}

import type { Command } from 'commander';

type Load = () => Promise<{ default: (command: Command) => unknown }>;

/** Every command, under its heading in the help. */
const GROUPS: Record<string, Record<string, Load>> = {
  Start: {
    up: () => import('./commands/up.ts'),
    serve: () => import('./commands/serve.ts'),
    runner: () => import('./commands/runner.ts'),
    open: () => import('./commands/open.ts'),
  },
  Jobs: {
    submit: () => import('./commands/submit.ts'),
    list: () => import('./commands/list.ts'),
    show: () => import('./commands/show.ts'),
    logs: () => import('./commands/logs.ts'),
    why: () => import('./commands/why.ts'),
    diff: () => import('./commands/diff.ts'),
    cancel: () => import('./commands/cancel.ts'),
    fail: () => import('./commands/fail.ts'),
    resume: () => import('./commands/resume.ts'),
    retry: () => import('./commands/retry.ts'),
    report: () => import('./commands/report.ts'),
  },
  Runs: {
    'run:create': () => import('./commands/run-create.ts'),
    'run:status': () => import('./commands/run-status.ts'),
    'run:events': () => import('./commands/run-events.ts'),
    'run:iterate': () => import('./commands/run-iterate.ts'),
    'run:list': () => import('./commands/run-list.ts'),
    'run:cancel': () => import('./commands/run-cancel.ts'),
    'run:verify': () => import('./commands/run-verify.ts'),
    'run:rebuild': () => import('./commands/run-rebuild.ts'),
    'run:export': () => import('./commands/run-export.ts'),
    'task:list': () => import('./commands/task-list.ts'),
    'task:show': () => import('./commands/task-show.ts'),
    'task:post': () => import('./commands/task-post.ts'),
    'hooks:list': () => import('./commands/hooks-list.ts'),
    'hooks:test': () => import('./commands/hooks-test.ts'),
  },
  'The fleet': {
    runners: () => import('./commands/runners.ts'),
    root: () => import('./commands/root.ts'),
    worktree: () => import('./commands/worktree.ts'),
    queue: () => import('./commands/queue.ts'),
    schedule: () => import('./commands/schedule.ts'),
    notify: () => import('./commands/notify.ts'),
    usage: () => import('./commands/usage.ts'),
    budget: () => import('./commands/budget.ts'),
    settings: () => import('./commands/settings.ts'),
    token: () => import('./commands/token.ts'),
  },
  'Looking after it': {
    doctor: () => import('./commands/doctor.ts'),
    explain: () => import('./commands/explain.ts'),
    service: () => import('./commands/service.ts'),
    deploy: () => import('./commands/deploy.ts'),
    login: () => import('./commands/login.ts'),
    logout: () => import('./commands/logout.ts'),
    export: () => import('./commands/export.ts'),
    import: () => import('./commands/import.ts'),
  },
  'Ways in': {
    mcp: () => import('./commands/mcp.ts'),
    loop: () => import('./commands/loop.ts'),
    completion: () => import('./commands/completion.ts'),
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

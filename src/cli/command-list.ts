import type { Command } from 'commander';

type Define = (command: Command) => unknown;
type Load = () => Promise<{ default: Define }>;

/** For a file that has several commands. */
const exportOf =
  <Name extends string>(load: () => Promise<Record<NoInfer<Name>, Define>>, name: Name): Load =>
  async () => ({ default: (await load())[name] });

const discardCommands = () => import('./changes/discard.ts');
const runCommands = () => import('./runs/run-commands.ts');
const taskCommands = () => import('./runs/task-commands.ts');
const hookCommands = () => import('./runs/hook-commands.ts');

export const EVERY_DAY = 'Every day';

/** Every command, under its heading in the help. */
const GROUPS: Record<string, Record<string, Load>> = {
  [EVERY_DAY]: {
    up: () => import('./daemon/up.ts'),
    submit: () => import('./submission/submit.ts'),
    list: () => import('./jobs/list.ts'),
    why: () => import('./jobs/why.ts'),
    inbox: () => import('./talk/inbox.ts'),
    report: () => import('./report/report.ts'),
    review: () => import('./changes/review.ts'),
    land: () => import('./changes/land.ts'),
    open: () => import('./auth/open.ts'),
  },
  Jobs: {
    show: () => import('./jobs/show.ts'),
    logs: () => import('./jobs/logs.ts'),
    diff: () => import('./worktrees/diff.ts'),
    artifacts: () => import('./files/artifacts.ts'),
    say: () => import('./talk/say.ts'),
    answer: () => import('./talk/answer.ts'),
    attach: () => import('./attach/attach.ts'),
    edit: () => import('./jobs/edit.ts'),
    cancel: () => import('./jobs/cancel.ts'),
    fail: () => import('./jobs/fail.ts'),
    resume: () => import('./jobs/resume.ts'),
    retry: () => import('./jobs/retry.ts'),
  },
  Changes: {
    changes: () => import('./changes/list.ts'),
    comment: () => import('./changes/comment.ts'),
    revise: () => import('./changes/revise.ts'),
    pr: () => import('./forges/pr.ts'),
    discard: exportOf(discardCommands, 'discard'),
    restore: exportOf(discardCommands, 'restore'),
  },
  Runs: {
    'run:create': () => import('./runs/create.ts'),
    'run:status': exportOf(runCommands, 'runStatus'),
    'run:events': exportOf(runCommands, 'runEvents'),
    'run:iterate': exportOf(runCommands, 'runIterate'),
    'run:list': exportOf(runCommands, 'runList'),
    'run:cancel': exportOf(runCommands, 'runCancel'),
    'run:verify': exportOf(runCommands, 'runVerify'),
    'run:rebuild': exportOf(runCommands, 'runRebuild'),
    'run:export': () => import('./runs/export.ts'),
    'task:list': exportOf(taskCommands, 'taskList'),
    'task:show': exportOf(taskCommands, 'taskShow'),
    'task:post': exportOf(taskCommands, 'taskPost'),
    'hooks:list': exportOf(hookCommands, 'hooksList'),
    'hooks:test': exportOf(hookCommands, 'hooksTest'),
  },
  'The fleet': {
    serve: () => import('./daemon/serve.ts'),
    runner: () => import('./daemon/runner.ts'),
    runners: () => import('./fleet/runners.ts'),
    root: () => import('./fleet/root.ts'),
    agent: () => import('./fleet/agent.ts'),
    worktree: () => import('./worktrees/worktree.ts'),
    queue: () => import('./fleet/queue.ts'),
    schedule: () => import('./schedules/schedule.ts'),
    forge: () => import('./forges/forge.ts'),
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

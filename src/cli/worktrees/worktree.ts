import type { Command } from 'commander';
import { counted, shortId } from '../../protocol/text.ts';
import { cleanUp } from '../../runner/workspace/worktree/clean-up.ts';
import { allRecords, isHeld } from '../../runner/workspace/worktree/records.ts';
import { examples } from '../help.ts';
import { environmentWith, homeOf } from '../machine-settings.ts';
import { printTable } from '../output/table.ts';
import { printJson, printResult, tell } from '../output/terminal.ts';
import type { Globals } from '../program.ts';

const records = (options: Globals) => allRecords(homeOf(environmentWith(options)));

async function list(options: Globals): Promise<void> {
  const worktrees = records(options).map(({ jobId, branch, path, usedAt }) => ({
    jobId,
    branch,
    path,
    usedAt,
    inUse: isHeld(path),
  }));
  if (options.json) printJson({ worktrees });
  else if (worktrees.length === 0) tell('No job has a worktree on this machine.');
  else {
    const rows = worktrees.map(({ jobId, branch, path, inUse }) => [
      shortId(jobId),
      inUse ? 'in use' : 'idle',
      branch,
      path,
    ]);
    await printTable(['JOB', 'STATE', 'BRANCH', 'PATH'], rows);
  }
}

async function clean(options: Globals): Promise<void> {
  const removed: string[] = [];
  const kept: { path: string; reason: string }[] = [];
  for (const record of records(options)) {
    const reason = await cleanUp(record, { environment: process.env });
    if (reason) kept.push({ path: record.path, reason });
    else removed.push(record.path);
  }
  const lines = [
    `Removed ${counted(removed.length, 'worktree')}. No branch was touched.`,
    ...kept.map(({ path, reason }) => `Kept ${path}: ${reason}.`),
    ...(kept.length > 0 ? ['To give one up all the same, delete its folder.'] : []),
  ];
  printResult(options, { removed, kept }, lines.join('\n'));
}

export default (command: Command) => {
  command
    .description("see and clear away the jobs' worktrees on this machine")
    .addHelpText('after', examples('worktree list', 'worktree clean'));
  command.command('list', { isDefault: true }).description('list them').action(list);
  command.command('clean').description('remove the idle ones whose work is all on a branch').action(clean);
};

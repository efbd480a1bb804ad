import type { Command } from 'commander';
import { quoted } from '../../protocol/fields.ts';
import { sizeText } from '../../protocol/file-rules.ts';
import { counted, shortId } from '../../protocol/text.ts';
import { allItems, type Item, removeItems } from '../../runner/workspace/prepared/items.ts';
import { cleanUp } from '../../runner/workspace/worktree/clean-up.ts';
import { allRecords, isHeld } from '../../runner/workspace/worktree/records.ts';
import { examples } from '../help.ts';
import { environmentWith, homeOf } from '../machine-settings.ts';
import { printTable } from '../output/table.ts';
import { printJson, printResult, tell } from '../output/terminal.ts';
import type { Globals } from '../program.ts';

const home = (options: Globals) => homeOf(environmentWith(options));

const records = (options: Globals) => allRecords(home(options));

const shown = ({ role, source, setup, bytes, madeAt, path, isReady }: Item) => ({
  role,
  source,
  setup,
  bytes,
  madeAt,
  path,
  isReady,
});

const sizeOf = (items: Item[]) => sizeText(items.reduce((sum, { bytes }) => sum + bytes, 0));

function contentOf({ role, setup }: Item): string {
  if (!setup) return 'a spare copy';
  return `${role === 'spare' ? 'a spare copy of the' : 'the'} result of ${quoted(setup)}`;
}

async function printPrepared(items: Item[]): Promise<void> {
  tell(`\nPrepared for later jobs, ${sizeOf(items)} in all:`);
  const rows = items.map((item) => [
    sizeText(item.bytes),
    item.isReady ? 'ready' : 'under way',
    contentOf(item),
    item.source,
  ]);
  await printTable(['SIZE', 'STATE', 'WHAT', 'FOR'], rows, { cut: 'WHAT' });
}

async function list(options: Globals): Promise<void> {
  const worktrees = records(options).map(({ jobId, branch, path, usedAt }) => ({
    jobId,
    branch,
    path,
    usedAt,
    inUse: isHeld(path),
  }));
  const prepared = allItems(home(options));
  if (options.json) return printJson({ worktrees, prepared: prepared.map(shown) });
  if (worktrees.length === 0) tell('No job has a worktree on this machine.');
  else {
    const rows = worktrees.map(({ jobId, branch, path, inUse }) => [
      shortId(jobId),
      inUse ? 'in use' : 'idle',
      branch,
      path,
    ]);
    await printTable(['JOB', 'STATE', 'BRANCH', 'PATH'], rows, { spare: ['PATH'] });
  }
  if (prepared.length > 0) await printPrepared(prepared);
}

async function clean(options: Globals): Promise<void> {
  const removed: string[] = [];
  const kept: { path: string; reason: string }[] = [];
  for (const record of records(options)) {
    const reason = await cleanUp(record, { environment: process.env });
    if (reason) kept.push({ path: record.path, reason });
    else removed.push(record.path);
  }
  const prepared = await removeItems(home(options), () => true);
  const lines = [
    `Removed ${counted(removed.length, 'worktree')}. No branch was touched.`,
    ...(prepared.length > 0 ? [`Removed the ${sizeOf(prepared)} that were prepared for later jobs.`] : []),
    ...kept.map(({ path, reason }) => `Kept ${path}: ${reason}.`),
    ...(kept.length > 0 ? ['To give one up all the same, delete its folder.'] : []),
  ];
  printResult(
    options,
    { removed, kept, ...(prepared.length > 0 && { removedPrepared: prepared.map(shown) }) },
    lines.join('\n'),
  );
}

export default (command: Command) => {
  command
    .description("see and clear away the jobs' worktrees on this machine")
    .addHelpText('after', examples('worktree list', 'worktree clean'));
  command.command('list', { isDefault: true }).description('list them').action(list);
  command
    .command('clean')
    .description('remove the idle ones whose work is all on a branch, and what is prepared ahead')
    .action(clean);
};

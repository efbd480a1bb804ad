import type { Command } from 'commander';
import { addRoot, type RootDefaults, removeRoot, storedRoots } from '../../runner/workspace/roots.ts';
import { examples, repeated } from '../help.ts';
import { environmentWith, homeOf } from '../machine-settings.ts';
import { printTable } from '../output/table.ts';
import { printJson, printResult, tell } from '../output/terminal.ts';
import type { Globals } from '../program.ts';

const home = (options: Globals) => homeOf(environmentWith(options));

function add(typed: string, options: Globals & RootDefaults): void {
  const root = addRoot(home(options), typed, process.cwd(), options);
  const lines = [
    `Jobs may now work in ${root.path}, as the project ${root.name}.`,
    root.copy && `Their worktrees get a copy of: ${root.copy.join(', ')}`,
    root.setup && `Their worktrees are set up with: ${root.setup}`,
  ];
  printResult(options, root, lines.filter(Boolean).join('\n'));
}

async function list(options: Globals): Promise<void> {
  const roots = storedRoots(home(options));
  if (options.json) printJson({ roots });
  else if (roots.length === 0) tell('No root has been added here. For all that each runner has, run: bifrost runners');
  else {
    const columns = roots.some(({ setup, copy }) => setup || copy) ? 4 : 2;
    const rows = roots.map(({ name, path, setup = '', copy = [] }) => [name, path, setup, copy.join(', ')]);
    await printTable(
      ['NAME', 'PATH', 'SETUP', 'COPY'].slice(0, columns),
      rows.map((row) => row.slice(0, columns)),
    );
  }
}

function remove(nameOrPath: string, options: Globals): void {
  const root = removeRoot(home(options), nameOrPath, process.cwd());
  printResult(options, root, `Removed the root ${root.name} (${root.path}).`);
}

export default (command: Command) => {
  command
    .description("choose the folders that this machine's runner may work in; it needs no restart")
    .addHelpText(
      'after',
      examples('root add .', 'root add shop=~/code/web-shop --setup "npm ci" --copy .env', 'root remove shop'),
    );
  command
    .command('add')
    .argument('<folder>', 'PATH or NAME=PATH')
    .description('allow a folder')
    .option('--setup <command>', 'prepares each new worktree, unless its job says otherwise; "" clears it')
    .option('--copy <path>', 'an ignored file or folder that each new worktree gets; repeat it for more', repeated)
    .action(add);
  command.command('list', { isDefault: true }).description('list the folders that were added').action(list);
  command.command('remove <name-or-path>').description('take one back').action(remove);
};

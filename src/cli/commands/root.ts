import type { Command } from 'commander';
import { addRoot, removeRoot, storedRoots } from '../../runner/roots.ts';
import { examples } from '../help.ts';
import type { Globals } from '../program.ts';
import { environmentWith, homeOf } from '../settings.ts';
import { printTable } from '../table.ts';
import { printJson, printResult, tell } from '../terminal.ts';

const home = (options: Globals) => homeOf(environmentWith(options));

function add(typed: string, options: Globals): void {
  const root = addRoot(home(options), typed, process.cwd());
  printResult(options, root, `Jobs may now work in ${root.path}, as the project ${root.name}.`);
}

async function list(options: Globals): Promise<void> {
  const roots = storedRoots(home(options));
  if (options.json) printJson({ roots });
  else if (roots.length === 0) tell('No root has been added here. For all that each runner has, run: bifrost runners');
  else
    await printTable(
      ['NAME', 'PATH'],
      roots.map(({ name, path }) => [name, path]),
    );
}

function remove(nameOrPath: string, options: Globals): void {
  const root = removeRoot(home(options), nameOrPath, process.cwd());
  printResult(options, root, `Removed the root ${root.name} (${root.path}).`);
}

export default (command: Command) => {
  command
    .description("choose the folders that this machine's runner may work in; it needs no restart")
    .addHelpText('after', examples('root add .', 'root add shop=~/code/web-shop', 'root remove shop'));
  command.command('add').argument('<folder>', 'PATH or NAME=PATH').description('allow a folder').action(add);
  command.command('list', { isDefault: true }).description('list the folders that were added').action(list);
  command.command('remove <name-or-path>').description('take one back').action(remove);
};

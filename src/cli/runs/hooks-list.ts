import type { Command } from 'commander';
import { discoverHooks, hookFolders } from '../../runner/hooks/discovery.ts';
import { hookPlaces } from '../../runner/hooks/fire.ts';
import { examples } from '../help.ts';
import { absolutePath, environmentWith, homeOf } from '../machine-settings.ts';
import { printResult } from '../output/terminal.ts';
import type { Globals } from '../program.ts';

function list(options: Globals & { cwd: string }): void {
  const environment = environmentWith(options);
  const places = hookPlaces({ folder: absolutePath(options.cwd), home: homeOf(environment), environment });
  const [folders, hooks] = [hookFolders(places), discoverHooks(places)];
  const found = hooks.map(
    ({ hook, path, problem }) => `${hook}  ${path}${problem ? `\n  will not fire: ${problem}` : ''}`,
  );
  const text = [
    ...(found.length > 0 ? found : ['No hooks.']),
    '',
    'Looked in:',
    ...folders.map((folder) => `  ${folder}`),
  ];
  printResult(options, { folders, hooks }, text.join('\n'));
}

export default (command: Command) =>
  command
    .description('list the hooks that a run on this machine would find, and why one would not fire')
    .option('--cwd <folder>', "the run's folder", '.')
    .addHelpText('after', examples('hooks:list'))
    .action(list);

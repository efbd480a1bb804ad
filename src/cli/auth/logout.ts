import { existsSync, rmSync } from 'node:fs';
import type { Command } from 'commander';
import { loginFile } from '../connection.ts';
import { examples } from '../help.ts';
import { environmentWith, homeOf } from '../machine-settings.ts';
import { printResult } from '../output/terminal.ts';
import type { Globals } from '../program.ts';

function logout(options: Globals): void {
  const file = loginFile(homeOf(environmentWith(options)));
  const loggedOut = existsSync(file);
  rmSync(file, { force: true });
  printResult(options, { loggedOut }, loggedOut ? 'Logged out. Commands use the local plane.' : 'No login is stored.');
}

export default (command: Command) =>
  command
    .description('forget the stored login; its token stays valid until it is revoked')
    .addHelpText('after', examples('logout'))
    .action(logout);

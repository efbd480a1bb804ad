import { existsSync, rmSync } from 'node:fs';
import type { Command } from 'commander';
import { loginFile } from '../connection.ts';
import { joinedFile } from '../daemon/joined.ts';
import { examples } from '../help.ts';
import { environmentWith, homeOf } from '../machine-settings.ts';
import { printResult } from '../output/terminal.ts';
import type { Globals } from '../program.ts';

function logout(options: Globals): void {
  const home = homeOf(environmentWith(options));
  const files = [loginFile(home), joinedFile(home)];
  const loggedOut = files.some(existsSync);
  for (const file of files) rmSync(file, { force: true });
  printResult(options, { loggedOut }, loggedOut ? 'Logged out. Commands use the local plane.' : 'No login is stored.');
}

export default (command: Command) =>
  command
    .description('forget the stored login, and the planes that runners joined; the tokens stay valid')
    .addHelpText('after', examples('logout'))
    .action(logout);

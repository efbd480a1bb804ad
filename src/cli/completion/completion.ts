import type { Command } from 'commander';
import { examples } from '../help.ts';
import { oneLine, print, printResult } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { SCRIPTS } from './scripts.ts';
import { suggest } from './suggest.ts';

export default (command: Command) => {
  command
    .description('print the script that completes commands in bash, zsh or fish')
    .addHelpText(
      'after',
      examples(
        `echo 'eval "$(bifrost completion bash)"' >> ~/.bashrc`,
        `echo 'eval "$(bifrost completion zsh)"' >> ~/.zshrc`,
        'completion fish > ~/.config/fish/completions/bifrost.fish',
      ),
    );
  for (const [shell, script] of Object.entries(SCRIPTS)) {
    command
      .command(shell)
      .description(`the script for ${shell}`)
      .action((options: Globals) => printResult(options, { shell, script }, script));
  }
  command.command('suggest [words...]', { hidden: true }).action(async (words: string[]) => {
    for (const parts of await suggest(words, command.parent?.options ?? [])) {
      print(parts.flatMap((part) => (part ? oneLine(part) : [])).join('\t'));
    }
  });
};

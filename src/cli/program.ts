import { Command, CommanderError } from 'commander';
import { VERSION } from '../protocol/version.ts';
import { addCommands } from './command-list.ts';
import { EXIT, EXIT_CODES_HELP, reportFault } from './exit.ts';
import { examples } from './help.ts';
import { printable } from './terminal.ts';

/** The options that every command has. */
export interface Globals {
  json?: boolean;
  url?: string;
  token?: string;
  home?: string;
}

function createProgram(): Command {
  return new Command('bifrost')
    .description('Hand long jobs to coding agents and go to bed.')
    .version(VERSION)
    .option('--json', 'print JSON')
    .option('--url <url>', 'the plane (BIFROST_URL)')
    .option('--token <token>', 'its token (BIFROST_TOKEN, which other users cannot see in ps)')
    .option('--home <folder>', "Bifrost's own files (BIFROST_HOME, default ~/.bifrost)")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(printable(text)) })
    .addHelpText('after', examples('up', 'submit "Fix the flaky test" --follow', 'help submit'))
    .addHelpText('afterAll', EXIT_CODES_HELP)
    .exitOverride()
    .hook('preAction', (program, command) => {
      for (const [name, value] of Object.entries(program.opts())) command.setOptionValue(name, value);
    });
}

export async function runProgram(args: string[]): Promise<void> {
  // A reader that has had enough, such as `head`, is no fault.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') process.exitCode = reportFault(new Error(`Cannot print: ${error.message}`), {});
    process.exit();
  });
  process.stderr.on('error', () => {});

  const program = createProgram();
  try {
    await addCommands(program, args[0]);
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    // Commander has printed its own help or complaint.
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
    else process.exitCode = reportFault(error, program.opts());
  }
}

import { Command, CommanderError } from 'commander';
import { VERSION } from '../protocol/version.ts';
import { addCommands, isCommand } from './command-list.ts';
import { complaintOf, inTypedTerms } from './complaints.ts';
import { garbledArguments, watchValues } from './dropped-input.ts';
import { EXIT, EXIT_CODES_HELP, printFault, UsageError } from './exit.ts';
import { examples } from './help.ts';
import { warn } from './output/terminal.ts';
import { helpFormat } from './overview.ts';

/** The options that every command has. */
export interface Globals {
  json?: boolean;
  url?: string;
  token?: string;
  home?: string;
}

const EXAMPLES = examples('up', 'submit "Fix the flaky test" --sandbox --worktree', 'review', 'help submit');

function createProgram(firstWord: string | undefined): Command {
  const program = new Command('bifrost').description('Hand long jobs to coding agents and go to bed.');
  // Commander finds the program's options anywhere, so `submit -b shell node --version` would print ours and succeed.
  if (!isCommand(firstWord)) program.version(VERSION);
  // A pipe has no screen to fit, and its reader may look for any command.
  const isBrief = Boolean(process.stdout.isTTY);
  return program
    .option('--json', 'print JSON')
    .option('--url <url>', 'the plane (BIFROST_URL)')
    .option('--token <token>', 'its token (BIFROST_TOKEN, which other users cannot see in ps)')
    .option('--home <folder>', "Bifrost's own files (BIFROST_HOME, default ~/.bifrost)")
    .configureHelp({ showGlobalOptions: true, formatHelp: helpFormat(isBrief) })
    .configureOutput({ outputError: () => {} })
    .addHelpText('after', isBrief ? '' : EXAMPLES)
    .addHelpText('afterAll', ({ command }) => (isBrief && command === program ? '' : EXIT_CODES_HELP))
    .exitOverride()
    .hook('preAction', (program, command) => {
      for (const [name, value] of Object.entries(program.opts())) command.setOptionValue(name, value);
    });
}

/** Commander's own `help` shows `schedule` for `help schedule add`, and everything for a misspelt name. */
function withHelpAsFlag(args: string[]): string[] {
  const [first, topic = 'help', ...rest] = args;
  if (first !== 'help' || topic === 'help' || topic.startsWith('-')) return args;
  return isCommand(topic) ? [topic, ...rest, '--help'] : [topic];
}

/** Commander would hand an unknown word to the default subcommand, and complain in that one's name. */
function refuseUnknownSubcommand(parent: Command): void {
  const [typed = '-'] = parent.args;
  if (typed.startsWith('-') || parent.commands.some((each) => [each.name(), ...each.aliases()].includes(typed))) return;
  const known = parent.createHelp().visibleCommands(parent);
  throw new UsageError(
    `${parent.name()} has no command ${JSON.stringify(typed)}. It has: ${known.map((each) => each.name()).join(', ')}.`,
  );
}

export async function runProgram(typed: string[]): Promise<void> {
  // A reader that has had enough, such as `head`, is no fault.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') process.exitCode = printFault(new Error(`Cannot print: ${error.message}`), {});
    process.exit();
  });
  process.stderr.on('error', () => {});

  const args = withHelpAsFlag(typed);
  const program = createProgram(args[0]);
  try {
    await addCommands(program, args[0]);
    for (const command of program.commands) command.hook('preSubcommand', refuseUnknownSubcommand);
    const warnings = new Set(garbledArguments(args));
    watchValues(program, warnings);
    program.hook('preAction', () => warn(warnings));
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError))
      process.exitCode = printFault(await inTypedTerms(error, program), program.opts());
    else if (error.exitCode === 0) process.exitCode = EXIT.ok;
    // A line that names no command has been answered with the help.
    else if (error.code === 'commander.help') process.exitCode = EXIT.usage;
    else process.exitCode = printFault(complaintOf(error, program), program.opts());
  }
}

// What is wrong with a command line, in the words that were typed, and with a next step.
import type { Command, CommanderError } from 'commander';
import { Problem } from '../protocol/problem.ts';
import { shellWord } from '../protocol/text.ts';
import { UsageError } from './exit.ts';

const STOPPING = 'To stop a job: bifrost cancel ID. To stop Bifrost, press Ctrl-C where it runs.';

/** Words that other programs have taught people, and that no likeness of spelling would lead on from. */
const HABITS = new Map(
  Object.entries({
    'status ls ps jobs': 'To see the jobs: bifrost list',
    'start init': 'To start Bifrost: bifrost up',
    'stop kill down': STOPPING,
    'add new create': 'To queue a job: bifrost submit "TASK"',
    run: 'To queue a job: bifrost submit "TASK". For a process of many steps: bifrost help run:create',
    'merge approve': 'To merge a change: bifrost land ID. To see what else waits for you: bifrost inbox',
    version: 'To see the version: bifrost --version',
  }).flatMap(([words, advice]) => words.split(' ').map((word) => [word, advice])),
);

/** The innermost command that a parsed line names. */
function reached(command: Command): Command {
  const inner = command.commands.find((each) => [each.name(), ...each.aliases()].includes(command.args[0] ?? ''));
  return inner ? reached(inner) : command;
}

const wordsOf = (command: Command): string[] => (command.parent ? [...wordsOf(command.parent), command.name()] : []);

export function complaintOf({ code, message }: CommanderError, program: Command): UsageError {
  const [fault = '', ...rest] = message.replace(/^error: /, '').split('\n');
  const followedBy = (advice: string) => new UsageError(`${fault.replace(/\.$/, '')}. ${advice}`);
  const command = reached(program);
  if (code === 'commander.unknownCommand') {
    const [word = ''] = program.args;
    const advice = /\s/.test(word) ? `To queue it as a job: bifrost submit ${shellWord(word)}` : HABITS.get(word);
    if (advice) return followedBy(advice);
  }
  if (code === 'commander.unknownOption' && /'-[^'=]*\s/.test(message))
    return followedBy('Text that starts with a dash goes last, after: --');
  if (rest.length > 0) return new UsageError([fault, ...rest].join('\n'));
  if (code === 'commander.missingArgument' || code === 'commander.excessArguments')
    return followedBy(`Usage: ${command.createHelp().commandUsage(command)}`);
  return followedBy(`See: ${['bifrost help', ...wordsOf(command)].join(' ')}`);
}

/** The plane names a field as the API does, such as `status[0]`. Somebody who typed a flag is told of that flag. */
function withFlagNames(error: Problem, command: Command): Problem {
  const flagOf = (field: string) =>
    command.options.find((each) => each.attributeName() === field && command.getOptionValueSource(field) === 'cli');
  const detail = error.message.replace(/^(\w+)(\[\d+\])?(?= )/gm, (named, field) => flagOf(field)?.long ?? named);
  return new Problem({ ...error.document, detail });
}

/** A refusal of the plane's, with what only the command line can add. */
export async function inTypedTerms(error: unknown, program: Command): Promise<unknown> {
  if (!(error instanceof Problem)) return error;
  const command = reached(program);
  if (error.document.errors?.length) return withFlagNames(error, command);
  const id = command.args.find((word) => error.message.startsWith(`No job has the id "${word}"`));
  return id ? (await import('./runs/taken-for-job.ts')).withRunInMind(error, id, program.opts()) : error;
}

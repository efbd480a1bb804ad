// What may come next on a command line, read from the commands' own definitions.

import { Command, type Option } from 'commander';
import { BACKENDS, EFFORTS, PERMISSIONS } from '../../protocol/backends.ts';
import { CHANGE_STATES } from '../../protocol/change.ts';
import { JOB_STATUSES } from '../../protocol/job-status.ts';
import { CLARA_MODES, JOB_TYPE_NAMES, RESEARCH_DEPTHS } from '../../protocol/job-types.ts';
import { ROLES } from '../../protocol/token.ts';
import { LANDING_METHODS } from '../../protocol/work.ts';
import { addCommands } from '../command-list.ts';

export type Suggestion = [word: string, description?: string];

/** By how an option's flags end. The plane checks these values, so commander does not know them. */
const VALUES: Record<string, readonly string[]> = {
  '<backend>': BACKENDS,
  '<effort>': EFFORTS,
  '--permissions <level>': PERMISSIONS,
  '--depth <depth>': RESEARCH_DEPTHS,
  '--mode <mode>': CLARA_MODES,
  '--type <type>': JOB_TYPE_NAMES,
  '--status <statuses>': JOB_STATUSES,
  '<change-states>': [...CHANGE_STATES, 'all'],
  '--method <method>': LANDING_METHODS,
  '<role>': ROLES,
};

const valuesOf = ({ argChoices, flags }: Option): readonly string[] =>
  argChoices ?? Object.entries(VALUES).find(([ending]) => flags.endsWith(ending))?.[1] ?? [];

function optionsOf(command: Command): Option[] {
  const help = command.createHelp();
  return [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)];
}

const optionWithValue = (command: Command, flag: string) =>
  optionsOf(command).find(({ required, long, short }) => required && (flag === long || flag === short));

async function programFor(words: string[], globals: readonly Option[]): Promise<Command> {
  const program = new Command().configureHelp({ showGlobalOptions: true });
  for (const option of globals) program.addOption(option);
  await addCommands(program, words[0]);
  return program;
}

/** Where the finished words of a line have led. */
function walk(program: Command, words: string[]) {
  let command = program;
  let awaited: Option | undefined;
  let given = 0;
  for (const word of words) {
    const inner = given === 0 ? command.commands.find((each) => each.name() === word) : undefined;
    if (awaited) awaited = undefined;
    else if (word.startsWith('-')) awaited = optionWithValue(command, word);
    else if (inner) command = inner;
    else if (word !== 'help') given += 1;
  }
  return { command, awaited, given };
}

function candidates({ command, awaited, given }: ReturnType<typeof walk>, typed: string): Suggestion[] {
  if (awaited) return valuesOf(awaited).map((value) => [value]);
  const [flag = '', value] = typed.split('=');
  const joined = value === undefined ? undefined : optionWithValue(command, flag);
  if (joined) return valuesOf(joined).map((each) => [`${flag}=${each}`]);
  if (typed.startsWith('-')) return optionsOf(command).map(({ long = '', description }) => [long, description]);
  const inner = given === 0 ? command.createHelp().visibleCommands(command) : [];
  return [
    ...inner.map((each): Suggestion => [each.name(), each.description()]),
    ...(command.registeredArguments[given]?.argChoices ?? []).map((choice): Suggestion => [choice]),
  ];
}

/** `words` follow the program's name. The last is the one being typed, and may be empty. */
export async function suggest(words: string[], globals: readonly Option[]): Promise<Suggestion[]> {
  const [finished, typed = ''] = [words.slice(0, -1), words.at(-1)];
  const place = walk(await programFor(finished, globals), finished);
  return candidates(place, typed).filter(([word]) => word.startsWith(typed));
}

// The program's own help. It leads with the everyday commands, and on a terminal it fits one screen.
import { type Command, Help } from 'commander';
import { EVERY_DAY } from './command-list.ts';

const GAP = 2;

const headingOf = (command: Command) => command.helpGroup();

function groupsOf(program: Command): [heading: string, commands: Command[]][] {
  const headings = new Set(program.commands.map(headingOf));
  return [...headings].map((heading) => [heading, program.commands.filter((each) => headingOf(each) === heading)]);
}

const widest = (texts: string[]) => Math.max(...texts.map(({ length }) => length));

const introduction = (program: Command, help: Help) => [
  `Usage: ${help.commandUsage(program)}`,
  '',
  program.description(),
  '',
];

/** Every command is named, but only the everyday ones are described. */
function briefHelp(program: Command, help: Help): string {
  const others = groupsOf(program).filter(([heading]) => heading !== `${EVERY_DAY}:`);
  const daily = program.commands.filter((each) => headingOf(each) === `${EVERY_DAY}:`);
  const nameWidth = widest(daily.map((each) => each.name()));
  const indent = widest(others.map(([heading]) => heading)) + GAP;
  const namesOf = (commands: Command[]) =>
    help
      .boxWrap(commands.map((each) => each.name()).join(' '), (help.helpWidth ?? 80) - indent)
      .replaceAll('\n', `\n${' '.repeat(indent)}`);
  return [
    ...introduction(program, help),
    `${EVERY_DAY}:`,
    ...daily.map((each) => help.formatItem(each.name(), nameWidth, help.subcommandDescription(each), help)),
    '',
    ...others.map(([heading, commands]) => heading.padEnd(indent) + namesOf(commands)),
    '',
    'About one: bifrost help submit     About all: bifrost help | less',
    '',
  ].join('\n');
}

/** Commander's own would put the options first. */
function fullHelp(program: Command, help: Help): string {
  const width = help.padWidth(program, help);
  const item = (term: string, description: string) => help.formatItem(term, width, description, help);
  return [
    ...introduction(program, help),
    ...groupsOf(program).flatMap(([heading, commands]) => [
      heading,
      ...commands.map((each) => item(help.subcommandTerm(each), help.subcommandDescription(each))),
      '',
    ]),
    'Options:',
    ...help.visibleOptions(program).map((each) => item(help.optionTerm(each), help.optionDescription(each))),
    '',
  ].join('\n');
}

export const helpFormat = (isBrief: boolean) => (command: Command, help: Help) =>
  command.parent
    ? Help.prototype.formatHelp.call(help, command, help)
    : (isBrief ? briefHelp : fullHelp)(command, help);

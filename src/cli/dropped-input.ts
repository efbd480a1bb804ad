// What a command line loses without an error.
import type { Command } from 'commander';

/** Collects warnings while the line is parsed: of a flag's value that is empty, or takes the place of an earlier one. */
export function watchValues(command: Command, warnings: Set<string>): void {
  for (const option of command.options.filter(({ required }) => required)) {
    const values = new Set<string>();
    const takesEmpty = option.description.includes('""');
    command.on(`option:${option.name()}`, (value: string) => {
      if (!value.trim() && !takesEmpty) warnings.add(`${option.long} is empty. Is a shell variable unset?`);
      const isList = Array.isArray(command.getOptionValue(option.attributeName()));
      if (!isList && values.add(value).size > 1)
        warnings.add(`${option.long} is given twice, and only the last counts.`);
    });
  }
  for (const inner of command.commands) watchValues(inner, warnings);
}

/** Node has put U+FFFD in place of the bytes before we can see them. */
export const garbledArguments = (args: string[]): string[] =>
  args.some((arg) => arg.includes('\uFFFD'))
    ? ['An argument has a lost character (U+FFFD), as text in Latin-1 gives. Convert it to UTF-8.']
    : [];

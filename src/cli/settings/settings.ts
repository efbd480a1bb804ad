import type { Command } from 'commander';
import { AGENT_BACKENDS } from '../../protocol/backends.ts';
import { Budget } from '../../protocol/budget.ts';
import { nearMiss, quoted } from '../../protocol/fields.ts';
import { type Settings, settingsShape } from '../../protocol/plane-settings.ts';
import { squeezed } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { UsageError } from '../exit.ts';
import { examples } from '../help.ts';
import { yesOrNo } from '../input/typed-words.ts';
import { aligned } from '../output/table.ts';
import { printResult } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { valueAt } from '../submission/overlay.ts';
import { changeSettings } from './change.ts';

const CAPS = Object.keys(Budget.out.shape);
const PARTS: Partial<Record<string, readonly string[]>> = { models: AGENT_BACKENDS, jobBudget: CAPS, dayBudget: CAPS };
const FIELDS = Object.keys(settingsShape);
const PATHS = FIELDS.flatMap((field) => PARTS[field]?.map((part) => `${field}.${part}`) ?? field);

function pathOf(typed: string, allowed: string[]): string {
  const path = allowed.find((each) => squeezed(each) === squeezed(typed));
  if (path) return path;
  throw new UsageError(
    `There is no setting ${quoted(typed)}.${nearMiss(typed, allowed)} The settings: ${PATHS.join(', ')}.`,
  );
}

function printSettings(options: Globals, settings: Settings): void {
  printResult(options, settings, aligned(PATHS.map((path) => [path, String(valueAt(settings, path) ?? '-')])));
}

async function set(name: string, typed: string, options: Globals): Promise<void> {
  const path = pathOf(name, PATHS);
  const value = path === 'paused' ? (yesOrNo(typed) ?? typed) : typed;
  printSettings(options, await changeSettings(connect(options), [[path, value]]));
}

async function unset(name: string, options: Globals): Promise<void> {
  printSettings(options, await changeSettings(connect(options), [[pathOf(name, [...FIELDS, ...PATHS]), undefined]]));
}

export default (command: Command) => {
  command
    .description("show or change the plane's settings")
    .addHelpText('after', examples('settings', 'settings set models.claude sonnet', 'settings unset models'));
  command
    .command('show', { isDefault: true })
    .description('show every setting; - is unset')
    .action(async (options: Globals) => printSettings(options, await connect(options).settings.get()));
  command.command('set <name> <value>').description('change one (needs an admin token)').action(set);
  command.command('unset <name>').description('put one back to its default').action(unset);
};

import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import { AGENT_BACKENDS } from '../../protocol/backends.ts';
import { Budget } from '../../protocol/budget.ts';
import { nearMiss, quoted } from '../../protocol/fields.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { type Settings, settingsShape } from '../../protocol/plane-settings.ts';
import { counted, squeezed } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { UsageError } from '../exit.ts';
import { examples } from '../help.ts';
import { yesOrNo } from '../input/typed-words.ts';
import { aligned } from '../output/table.ts';
import { printResult, tell, warn } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { modelWarning } from '../submission/model-warning.ts';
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

/** A job's backend and model are settled when it is submitted. */
async function tellOfQueuedJobs({ jobs }: Client): Promise<void> {
  const page = await jobs.page({ status: ['pending', 'scheduled', 'rate_limited'], limit: LIMITS.pageMax });
  const count = page.jobs.filter(({ backend }) => backend !== 'shell').length;
  if (count === 0) return;
  const queued = `${page.nextCursor ? 'at least ' : ''}${counted(count, 'queued job')}`;
  tell(
    `This holds for new jobs, and leaves ${queued} as before. To move one, cancel it and run: bifrost retry ID --backend NAME --model NAME`,
  );
}

async function change(path: string, value: unknown, options: Globals): Promise<void> {
  const client = connect(options);
  const settings = await changeSettings(client, [[path, value]]);
  printSettings(options, settings);
  if (!/^(models|defaultBackend)/.test(path)) return;
  const backend = AGENT_BACKENDS.find((each) => path === `models.${each}`);
  const model = backend && settings.models?.[backend];
  warn(modelWarning({ backend, model }, (own) => `models.${own}`));
  await tellOfQueuedJobs(client);
}

function set(name: string, typed: string, options: Globals): Promise<void> {
  const path = pathOf(name, PATHS);
  return change(path, ['paused', 'ask'].includes(path) ? (yesOrNo(typed) ?? typed) : typed, options);
}

const unset = (name: string, options: Globals) => change(pathOf(name, [...FIELDS, ...PATHS]), undefined, options);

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

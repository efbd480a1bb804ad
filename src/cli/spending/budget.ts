import type { Command } from 'commander';
import { type Budget, capReached } from '../../protocol/budget.ts';
import { counted, dollars } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { examples } from '../help.ts';
import { yesOrNo } from '../input/typed-words.ts';
import { aligned } from '../output/table.ts';
import { printResult } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { changeSettings } from '../settings/change.ts';
import { spendText, totalOf } from './spend-text.ts';

const SETTING_OF = {
  dayCost: 'dayBudget.costUsd',
  dayTokens: 'dayBudget.tokens',
  jobCost: 'jobBudget.costUsd',
  jobTokens: 'jobBudget.tokens',
  reserve: 'reservePercent',
};
type Flag = keyof typeof SETTING_OF;

const capText = ({ costUsd, tokens }: Budget = {}): string =>
  [costUsd && dollars(costUsd), tokens && counted(tokens, 'token')].filter(Boolean).join(' or ') || 'none';

async function budget(options: Globals & Partial<Record<Flag, string>>): Promise<void> {
  const client = connect(options);
  const changes = Object.entries(SETTING_OF).flatMap(([flag, path]): [string, unknown][] => {
    const typed = options[flag as Flag];
    return typed === undefined ? [] : [[path, yesOrNo(typed) === false ? undefined : typed]];
  });
  const settings = changes.length > 0 ? await changeSettings(client, changes) : await client.settings.get();
  const { dayBudget, jobBudget, reservePercent } = settings;
  const { timeZone, usage } = await client.reports.usage({ days: 1 });
  const today = totalOf(usage);
  const reached = capReached(dayBudget, today);
  const isBlind = today.unpriced > 0 && dayBudget?.costUsd && !dayBudget.tokens;
  const text = aligned([
    ['Cap a day', capText(dayBudget)],
    ['Cap a job', capText(jobBudget)],
    ['Reserve', reservePercent ? `${reservePercent}% of the quota` : 'none'],
    ['Today', `${spendText(today)} (since midnight, ${timeZone} time)`],
    ['Reached', reached && `${reached}. Agent jobs wait for the next day.`],
    ['Note', isBlind && 'A cap on cost cannot hold a CLI that reports none. Add --day-tokens.'],
  ]);
  printResult(options, { dayBudget, jobBudget, reservePercent, timeZone, today }, text);
}

export default (command: Command) =>
  command
    .description('show or set the caps on spending; "none" lifts one')
    .option('--day-cost <dollars>', "once a day's jobs have cost this, agent jobs wait for the next day")
    .option('--day-tokens <number>', 'the same, in tokens')
    .option('--job-cost <dollars>', 'the most that any one job may cost')
    .option('--job-tokens <number>', 'the same, in tokens')
    .option('--reserve <percent>', "the share of an account's quota that is left for you", (typed) =>
      typed.replace(/%$/, ''),
    )
    .addHelpText(
      'after',
      examples('budget', 'budget --day-cost 40 --job-cost 5 --reserve 20', 'budget --day-cost none'),
    )
    .action(budget);

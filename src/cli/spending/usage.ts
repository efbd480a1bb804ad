import { type Command, Option } from 'commander';
import type { Client } from '../../client/client.ts';
import type { Usage } from '../../protocol/job.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { counted, shortId } from '../../protocol/text.ts';
import { costText } from '../../protocol/usage.ts';
import type { DailyUsage, PersonUsage, UsageReport } from '../../protocol/usage-report.ts';
import { connect } from '../connection.ts';
import { UsageError } from '../exit.ts';
import { commaList, examples } from '../help.ts';
import { printTable } from '../output/table.ts';
import { print, printJson } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { totalOf } from './spend-text.ts';

const USUAL = ['day', 'backend', 'model'] as const;
const DIMENSIONS = [...USUAL, 'person'] as const;
type Dimension = (typeof DIMENSIONS)[number];

const fieldOf = (dimension: Dimension) => (dimension === 'person' ? 'createdBy' : dimension);

interface Options extends Globals {
  by?: string[];
  days: string;
}

const AMOUNTS = ['TOKENS IN', 'CACHED', 'OUT', 'COST'];
const amounts = (spent: Usage | null): string[] =>
  spent
    ? [
        ...[spent.inputTokens, spent.cachedTokens, spent.outputTokens].map((count) => count.toLocaleString('en')),
        costText(spent),
      ]
    : ['-', '-', '-', 'unknown'];

function printFootnote({ unpriced }: Usage): void {
  if (unpriced) print('\nSome of this work has no known cost, as its CLI reported none. The total leaves that out.');
}

function grouped(rows: (DailyUsage & Partial<PersonUsage>)[], by: Dimension[]) {
  const groups = new Map<string, DailyUsage[]>();
  for (const row of rows) {
    const key = JSON.stringify(Object.fromEntries(by.map(fieldOf).map((field) => [field, row[field] ?? null])));
    groups.set(key, [...(groups.get(key) ?? []), row]);
  }
  return [...groups].map(([key, parts]): Usage & Partial<PersonUsage> => ({ ...JSON.parse(key), ...totalOf(parts) }));
}

async function byDimensions(
  { usage, people, ...period }: UsageReport,
  by: Dimension[],
  options: Options,
): Promise<void> {
  const [rows, total] = [grouped(by.includes('person') ? (people ?? usage) : usage, by), totalOf(usage)];
  if (options.json) return printJson({ ...period, usage: rows, total });
  await printTable(
    [...by.map((dimension) => dimension.toUpperCase()), ...AMOUNTS],
    [
      ...rows.map((row) => [
        ...by.map((dimension) => row[fieldOf(dimension)] ?? (dimension === 'model' ? 'default' : '-')),
        ...amounts(row),
      ]),
      [...by.map((_, column) => (column === 0 ? 'Total' : '')), ...amounts(total)],
    ],
  );
  printFootnote(total);
}

async function byJob(client: Client, { timeZone, today }: UsageReport, options: Options): Promise<void> {
  const { DateTime } = await import('luxon');
  const firstDay = DateTime.fromISO(today, { zone: timeZone }).minus({ days: Number(options.days) - 1 });
  const report = await client.reports.report({ since: firstDay.toJSDate().toISOString(), limit: LIMITS.pageMax });
  const { since, truncated, costliest: jobs, spend } = report;
  const total = totalOf(spend);
  if (options.json) return printJson({ since, truncated, jobs, total });
  const count = counted(
    spend.reduce((sum, each) => sum + each.jobs, 0),
    'job',
  );
  await printTable(
    ['JOB', 'MODEL', ...AMOUNTS, 'TITLE'],
    [
      ...jobs.map((job) => [shortId(job.id), job.model ?? job.backend, ...amounts(job.usage), job.title]),
      ['Total', '', ...amounts(total), truncated ? `only the ${count} since ${since}` : count],
    ],
  );
  printFootnote(total);
}

async function usage(options: Options): Promise<void> {
  const asked = options.by?.length ? options.by.map((word) => word.toLowerCase()) : [...USUAL];
  const by = DIMENSIONS.filter((dimension) => asked.includes(dimension));
  const isByJob = asked.join() === 'job';
  if (!isByJob && by.length < new Set(asked).size) {
    throw new UsageError(`--by takes job, or any of ${DIMENSIONS.join(', ')}, not ${JSON.stringify(asked.join())}.`);
  }
  const client = connect(options);
  const report = await client.reports.usage({ days: options.days });
  await (isByJob ? byJob(client, report, options) : byDimensions(report, by, options));
}

export default (command: Command) =>
  command
    .description('show tokens and cost')
    .option('--by <what>', `job, or any of ${DIMENSIONS.join(', ')} (default: the first three)`, commaList)
    .addOption(new Option('--days <number>', 'how many, today included').default('7', '7'))
    .addHelpText('after', examples('usage', 'usage --by model --days 30', 'usage --by job --days 1'))
    .action(usage);

import { type Command, Option } from 'commander';
import type { JobFilter } from '../../protocol/job.ts';
import { JOB_STATUSES } from '../../protocol/job-status.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { hasOwnCreator } from '../../protocol/people.ts';
import { shortId } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { commaList, examples } from '../help.ts';
import { printTable } from '../output/table.ts';
import { print, printJson, tell } from '../output/terminal.ts';
import { fromNow } from '../output/time-text.ts';
import type { Globals } from '../program.ts';
import { namedTitle, noteText, statusCell } from './view.ts';

interface Options extends Globals, Omit<JobFilter, 'q'> {
  search?: string;
  all?: boolean;
  mine?: boolean;
}

async function list(options: Options): Promise<void> {
  const { status, type, runner, search: q, order, cursor, all, limit = all ? LIMITS.pageMax : undefined } = options;
  const client = connect(options);
  const createdBy = options.mine ? (await client.sessions.current()).name : options.createdBy;
  const filter = { status, type, runner, createdBy, q, order, limit, cursor };
  const page = all ? { jobs: [], nextCursor: null } : await client.jobs.page(filter);
  if (all) for await (const job of client.jobs.all(filter)) page.jobs.push(job);

  if (options.json) return printJson(page);
  if (page.jobs.length === 0)
    return print(status || type || runner || createdBy || q ? 'No job matches.' : 'No jobs yet.');
  const notes = page.jobs.map(noteText);
  const ifNoted = (cell: string) => (notes.some(Boolean) ? [cell] : []);
  const ifShared = (cell: string) => (page.jobs.some(hasOwnCreator) ? [cell] : []);
  await printTable(
    ['ID', 'STATUS', 'BACKEND', 'RUNNER', 'CREATED', ...ifShared('BY'), ...ifNoted('NOTE'), 'TITLE'],
    page.jobs.map((job, index) => [
      shortId(job.id),
      statusCell(job),
      job.backend,
      job.runnerName ?? '-',
      fromNow(job.createdAt),
      ...ifShared(job.createdBy ?? '-'),
      ...ifNoted(notes[index] || '-'),
      // Scripts read this column as the title alone.
      process.stdout.isTTY ? namedTitle(job) : job.title,
    ]),
    { spare: ['BY', 'RUNNER', 'BACKEND', 'CREATED'], cut: 'NOTE' },
  );
  if (page.nextCursor) tell(`There are more: add --all, or --cursor ${page.nextCursor} for the next page.`);
}

export default (command: Command) =>
  command
    .description('list jobs, newest first')
    .option('-s, --status <statuses>', `any of ${JOB_STATUSES.join(', ')}`, commaList)
    .option('-t, --type <type>', 'of this type')
    .option('--runner <name>', 'that this runner took')
    .option('--created-by <name>', 'that the token of this name submitted')
    .addOption(new Option('--mine', 'that your own token submitted').conflicts('createdBy'))
    .option('-q, --search <text>', 'with this in the title')
    .option('--order <order>', 'desc, or asc for the oldest first')
    .option('-n, --limit <number>', `jobs a page (default: ${LIMITS.pageDefault}, at most ${LIMITS.pageMax})`)
    .option('--cursor <cursor>', 'go on from an earlier page')
    .option('--all', 'every page')
    .addHelpText('after', examples('list --status pending,running', 'list --search flaky --all --json'))
    .action(list);

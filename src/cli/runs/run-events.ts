import type { Command } from 'commander';
import { wholeNumber } from '../../protocol/fields.ts';
import { eventSummary } from '../../protocol/run-journal.ts';
import { connect } from '../connection.ts';
import { examples } from '../help.ts';
import { printTable } from '../output/table.ts';
import { printJson } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { checked, RUN_ID } from './arguments.ts';

async function events(id: string, options: Globals & { limit?: string; reverse?: boolean }): Promise<void> {
  const limit = checked(wholeNumber(1, 1_000_000).optional(), options.limit, '--limit');
  const events = await connect(options).runs.events(id, { limit, order: options.reverse ? 'desc' : 'asc' });
  if (options.json) return printJson({ events });
  await printTable(
    ['SEQ', 'AT', 'TYPE', 'DETAIL'],
    events.map((event) => [String(event.seq), event.at, event.type, eventSummary(event)]),
  );
}

export default (command: Command) =>
  command
    .description("print a run's journal")
    .argument(...RUN_ID)
    .option('-n, --limit <number>', 'only this many events')
    .option('--reverse', 'the newest first')
    .addHelpText('after', examples('run:events 3f2a --reverse --limit 10'))
    .action(events);

import type { Command } from 'commander';
import { LIMITS } from '../../protocol/limits.ts';
import { RUN_STATES, type RunFilter } from '../../protocol/run.ts';
import { shortId } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { commaList, examples } from '../help.ts';
import { printTable } from '../output/table.ts';
import { print, printJson, tell } from '../output/terminal.ts';
import { fromNow } from '../output/time-text.ts';
import type { Globals } from '../program.ts';
import { stateCell } from './view.ts';

async function list(options: Globals & RunFilter): Promise<void> {
  const { state, limit, cursor } = options;
  const page = await connect(options).runs.page({ state, limit, cursor });
  if (options.json) return printJson(page);
  if (page.runs.length === 0) return print(state ? 'No run matches.' : 'No runs yet.');
  await printTable(
    ['ID', 'STATE', 'STEPS', 'RUNNER', 'CREATED', 'PROCESS'],
    page.runs.map((run) => [
      shortId(run.runId),
      stateCell(run.state),
      String(run.steps),
      run.runnerName ?? '-',
      fromNow(run.createdAt),
      run.processId,
    ]),
  );
  if (page.nextCursor) tell(`There are more: add --cursor ${page.nextCursor} for the next page.`);
}

export default (command: Command) =>
  command
    .description('list runs, newest first')
    .option('-s, --state <states>', `any of ${RUN_STATES.join(', ')}`, commaList)
    .option('-n, --limit <number>', `runs a page (default: ${LIMITS.pageDefault}, at most ${LIMITS.pageMax})`)
    .option('--cursor <cursor>', 'go on from an earlier page')
    .addHelpText('after', examples('run:list --state waiting,failed'))
    .action(list);

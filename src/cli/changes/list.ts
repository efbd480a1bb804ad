import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import { CHANGE_STATES, type Change, type ChangeFilter, type ChangeState } from '../../protocol/change.ts';
import { shortId } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { commaList, examples } from '../help.ts';
import { type Cell, printTable } from '../output/table.ts';
import { print, printJson, printResult, type Style, tell } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { changesText } from '../worktrees/work-text.ts';
import { CHANGE_ID, cautionsOf, changeText, checkText } from './view.ts';

type Options = Globals & ChangeFilter;

const STYLES: Partial<Record<ChangeState, Style>> = { landing: 'cyan', landed: 'green' };

function columnsOf(changes: Change[]): [heading: string, cell: (change: Change) => Cell][] {
  const placeOf = ({ runnerName, repository }: Change) => `${runnerName}:${repository?.split('/').at(-1) ?? '?'}`;
  const noteOf = (change: Change) => cautionsOf(change).join(', ');
  const columns: ReturnType<typeof columnsOf> = [
    ['ID', ({ id }) => shortId(id)],
    ['STATE', ({ state }) => ({ text: state, style: STYLES[state] })],
    ['WHERE', placeOf],
    ['TARGET', ({ target }) => target ?? '-'],
    ['DIFF', (change) => changesText(change) ?? '-'],
    ['CHECK', (change) => ({ text: checkText(change), style: change.verified ? 'green' : 'yellow' })],
    ['NOTE', (change) => noteOf(change) || '-'],
    ['TITLE', ({ title }) => title],
  ];
  return columns.filter(([heading]) => heading !== 'NOTE' || changes.some(noteOf));
}

async function list(client: Client, options: Options): Promise<void> {
  const { state, limit, cursor } = options;
  const page = await client.changes.page({ state, limit, cursor });
  const { changes, nextCursor } = page;
  if (options.json) return printJson(page);
  if (changes.length === 0) {
    return print(
      state ? 'No change matches.' : 'No change is open. A job that is submitted with --worktree makes one.',
    );
  }
  const columns = columnsOf(changes);
  await printTable(
    columns.map(([heading]) => heading),
    changes.map((change) => columns.map(([, cell]) => cell(change))),
    { spare: ['WHERE', 'TARGET', 'STATE', 'DIFF'], cut: 'NOTE' },
  );
  if (nextCursor) tell(`There are more: add --cursor ${nextCursor} for the next page.`);
  if (changes.some((change) => change.state === 'open'))
    tell('To read them: bifrost review\nTo land them: bifrost land --all');
}

export default (command: Command) =>
  command
    .description("list the jobs' branches that wait to be landed, in a good order, or show one")
    .argument('[id]', CHANGE_ID[1])
    .option(
      '-s, --state <change-states>',
      `any of ${CHANGE_STATES.join(', ')}, or all (default: open, landing)`,
      commaList,
    )
    .option('-n, --limit <number>', 'changes a page')
    .option('--cursor <cursor>', 'go on from an earlier page')
    .addHelpText('after', examples('changes', 'changes 3f2a', 'changes --state landed'))
    .action(async (id: string | undefined, options: Options) => {
      const client = connect(options);
      if (id === undefined) return list(client, options);
      const change = await client.changes.get(id);
      printResult(options, change, changeText(change));
    });

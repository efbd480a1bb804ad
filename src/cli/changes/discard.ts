import type { Command } from 'commander';
import type { Change } from '../../protocol/change.ts';
import { shortId } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { forEachId } from '../each-id.ts';
import { examples } from '../help.ts';
import { withOwnName } from '../invocation.ts';
import { print, printJson } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { CHANGE_IDS, discardedText } from './view.ts';

const restoredText = ({ id, title, branch }: Change) => `Restored ${shortId(id)} as ${branch}: ${title}`;

const onEach =
  (action: 'discard' | 'restore', textOf: (change: Change) => string) => async (ids: string[], options: Globals) => {
    const changes = await forEachId(ids, options, connect(options).changes[action]);
    if (options.json) return printJson(ids.length === 1 ? changes[0] : { changes });
    for (const change of changes) print(withOwnName(textOf(change)));
  };

export const discard = (command: Command) =>
  command
    .description('throw changes away, with their branches and worktrees')
    .argument('<ids...>', CHANGE_IDS)
    .addHelpText('after', examples('discard 3f2a 9c01'))
    .action(onEach('discard', discardedText));

export const restore = (command: Command) =>
  command
    .description('bring discarded changes back')
    .argument('<ids...>', CHANGE_IDS)
    .addHelpText('after', examples('changes --state discarded', 'restore 3f2a'))
    .action(onEach('restore', restoredText));

import type { Command } from 'commander';
import { connect } from '../connection.ts';
import { examples } from '../help.ts';
import { followUpPrompt, stdinOption, unreadPipe } from '../input/piped-text.ts';
import { announceQueued, followOption, type QueuedOptions } from '../submission/queued.ts';
import { CHANGE_ID } from './view.ts';

export default (command: Command) =>
  command
    .description("send a change's comments to its agent, as one follow-up in the same session")
    .argument(...CHANGE_ID)
    .argument('[prompt...]', 'more to tell it, or - to read that from stdin')
    .addOption(followOption())
    .addOption(stdinOption())
    .addHelpText('after', examples('revise 3f2a', 'revise 3f2a "Keep the old name as an alias" --follow'))
    .action(async (id: string, words: string[], options: QueuedOptions & { stdin?: boolean }) => {
      const client = connect(options);
      const job = await client.changes.revise(id, { prompt: await followUpPrompt(words, options) });
      await announceQueued(client, job, options, unreadPipe());
    });

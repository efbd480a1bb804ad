import type { Command } from 'commander';
import { PERMISSIONS, type Permissions } from '../../protocol/backends.ts';
import { connect } from '../connection.ts';
import { uploader } from '../files/attach.ts';
import { examples, JOB_ID, repeated } from '../help.ts';
import { followUpPrompt, stdinOption, unreadPipe } from '../input/piped-text.ts';
import { announceQueued, followOption, type QueuedOptions } from '../submission/queued.ts';
import { refuseIdsAsText } from './ids-as-text.ts';

interface Options extends QueuedOptions {
  permissions?: Permissions;
  attach?: string[];
  stdin?: boolean;
}

export default (command: Command) =>
  command
    .description('retry a rate-limited job now, or follow up on a finished one in the same agent session')
    .argument(...JOB_ID)
    .argument('[prompt...]', 'the follow-up, or - to read it from stdin')
    .option('--permissions <level>', `for the follow-up, in place of the job's: ${PERMISSIONS.join(', ')}`)
    .option('--attach <file>', 'a file for the follow-up to read (repeatable)', repeated)
    .addOption(followOption())
    .addOption(stdinOption())
    .addHelpText('after', examples('resume 3f2a', 'resume 3f2a "Now add a test for it" --follow'))
    .action(async (id: string, words: string[], options: Options) => {
      const client = connect(options);
      await refuseIdsAsText(client, words);
      const prompt = await followUpPrompt(words, options);
      const attachments = options.attach && (await uploader(client)(options.attach));
      const job = await client.jobs.resume(id, { prompt, attachments, permissions: options.permissions });
      await announceQueued(client, job, options, unreadPipe());
    });

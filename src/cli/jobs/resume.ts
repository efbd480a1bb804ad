import { type Command, Option } from 'commander';
import type { Client } from '../../client/client.ts';
import { withNothingHidden } from '../../protocol/asking.ts';
import { PERMISSIONS, type Permissions } from '../../protocol/backends.ts';
import { connect } from '../connection.ts';
import { UsageError } from '../exit.ts';
import { uploader } from '../files/attach.ts';
import { examples, JOB_ID, repeated } from '../help.ts';
import { followUpPrompt, stdinOption, unreadPipe } from '../input/piped-text.ts';
import { tell } from '../output/terminal.ts';
import { announceQueued, followOption, type QueuedOptions } from '../submission/queued.ts';
import { refuseIdsAsText } from './ids-as-text.ts';

interface Options extends QueuedOptions {
  permissions?: Permissions;
  attach?: string[];
  allow?: string[];
  stdin?: boolean;
}

/** `--allow` alone stands for what the job was denied. */
const DENIED = '';

async function commandsToAllow({ jobs }: Client, id: string, typed: string[]): Promise<string[]> {
  if (!typed.includes(DENIED)) return typed;
  const { denied } = await jobs.get(id);
  if (!denied?.length) throw new UsageError('That job was denied no command. Name one, as in: --allow "npm test"');
  return [...denied, ...typed.filter((command) => command !== DENIED)];
}

export default (command: Command) =>
  command
    .description('retry a rate-limited job now, or follow up on a finished one in the same agent session')
    .argument(...JOB_ID)
    .argument('[prompt...]', 'the follow-up, or - to read it from stdin')
    .option('--permissions <level>', `for the follow-up, in place of the job's: ${PERMISSIONS.join(', ')}`)
    .option('--attach <file>', 'a file for the follow-up to read (repeatable)', repeated)
    .addOption(
      new Option('--allow [command]', 'let the follow-up run this (repeatable), or alone: what the job was denied')
        .preset(DENIED)
        .argParser(repeated),
    )
    .addOption(followOption())
    .addOption(stdinOption())
    .addHelpText(
      'after',
      examples('resume 3f2a', 'resume 3f2a --allow', 'resume 3f2a "Now add a test for it" --follow'),
    )
    .action(async (id: string, words: string[], options: Options) => {
      const client = connect(options);
      await refuseIdsAsText(client, words);
      const prompt = await followUpPrompt(words, options);
      const attachments = options.attach && (await uploader(client)(options.attach));
      const allow = options.allow && (await commandsToAllow(client, id, options.allow));
      const job = await client.jobs.resume(id, { prompt, attachments, permissions: options.permissions, allow });
      for (const command of allow ?? []) tell(`Allowed: ${withNothingHidden(command)}`);
      await announceQueued(client, job, options, unreadPipe());
    });

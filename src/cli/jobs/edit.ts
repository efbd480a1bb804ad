import type { Command } from 'commander';
import type { JobEdit } from '../../protocol/job-request.ts';
import { shortId } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { UsageError } from '../exit.ts';
import { examples, JOB_ID } from '../help.ts';
import { AS_THE_PROMPT, unreadPipe } from '../input/piped-text.ts';
import { wordsOrStdin } from '../input/text-input.ts';
import { oneLine, printResult, warn } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { withFlagNames } from '../submission/flag-faults.ts';
import { startText } from '../submission/queued.ts';
import { withStartTime } from '../submission/start-time.ts';
import { refuseIdsAsText } from './ids-as-text.ts';

interface Options extends Globals {
  priority?: string;
  at?: string;
}

async function edit(id: string, words: string[], options: Options): Promise<void> {
  const { priority, at } = options;
  if (words.length === 0 && priority === undefined && at === undefined) {
    throw new UsageError('Nothing to change was given. Give a new prompt, --priority or --at.');
  }
  const client = connect(options);
  await refuseIdsAsText(client, words);
  const prompt = words.length > 0 ? await wordsOrStdin(words) : undefined;
  const start =
    at?.trim().toLowerCase() === 'now' ? { scheduledAt: null } : await withStartTime({ scheduledAt: at }, '--at');
  const changes = { prompt, priority, ...start } as JobEdit;
  const job = await client.jobs.edit(id, changes).catch(withFlagNames);
  if (prompt) warn(unreadPipe(AS_THE_PROMPT));
  const lines = [`Edited ${shortId(job.id)}: ${oneLine(job.title)}`, job.status === 'scheduled' && startText(job)];
  printResult(options, job, lines.filter(Boolean).join('\n'));
}

export default (command: Command) =>
  command
    .description('change the prompt, the priority or the start of a job that has not started')
    .argument(...JOB_ID)
    .argument('[prompt...]', 'its new prompt, or - to read it from stdin')
    .option('--priority <number>', 'higher goes first')
    .option('--at <time>', 'not before this time: 22:00, "tomorrow 9am", "in 2h", or now')
    .addHelpText('after', examples('edit 3f2a "Fix the login test, and only that"', 'edit 3f2a --priority 5 --at now'))
    .action(edit);

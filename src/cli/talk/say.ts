import type { Command } from 'commander';
import { shortId } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { examples, JOB_ID } from '../help.ts';
import { wordsOrStdin } from '../input/text-input.ts';
import { refuseIdsAsText } from '../jobs/ids-as-text.ts';
import { whyText } from '../jobs/view.ts';
import { printResult, tell } from '../output/terminal.ts';
import type { Globals } from '../program.ts';

async function say(typed: string, words: string[], options: Globals): Promise<void> {
  const client = connect(options);
  const { id } = await client.jobs.get(typed);
  await refuseIdsAsText(client, words);
  const message = await client.jobs.say(id, await wordsOrStdin(words));
  printResult(options, message, `Sent message ${message.seq} to job ${shortId(id)}.`);
  // The message is stored by now, so a fault here must not make the user send it again.
  const why = await client.jobs.why(id).catch(() => undefined);
  if (why && !['running', 'done'].includes(why.code)) tell(`Its agent reads it when the job goes on. ${whyText(why)}`);
}

export default (command: Command) =>
  command
    .description("tell a job's agent something: now if it is working, else at its next start")
    .argument(...JOB_ID)
    .argument('<text...>', 'the message, or - to read it from stdin')
    .addHelpText(
      'after',
      examples('say 3f2a "Leave the migrations alone"', 'npm test 2>&1 | tail | bifrost say 3f2a -'),
    )
    .action(say);

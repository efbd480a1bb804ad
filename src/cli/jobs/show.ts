import type { Command } from 'commander';
import { isFinal } from '../../protocol/job-status.ts';
import { byWhom } from '../../protocol/people.ts';
import { connect } from '../connection.ts';
import { examples, JOB_ID } from '../help.ts';
import { aligned } from '../output/table.ts';
import { oneLine, print, printJson } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { jobText } from './view.ts';

async function show(id: string, options: Globals & { events?: boolean }): Promise<void> {
  const { jobs } = connect(options);
  const job = await jobs.get(id);
  const events = options.events ? await jobs.history(job.id) : undefined;
  const messages = job.messageCount ? await jobs.messages(job.id) : undefined;
  if (options.json) return printJson({ ...job, events, messages });
  print(jobText(job, isFinal(job.status) ? undefined : await jobs.why(job.id), messages));
  if (events)
    print(
      `\n${aligned(events.map(({ at, type, text, by }) => [`${at}  ${type}`, (oneLine(text) || '-') + byWhom(by)]))}`,
    );
}

export default (command: Command) =>
  command
    .description("show a job's record and its result")
    .argument(...JOB_ID)
    .option('--events', 'add its history')
    .addHelpText('after', examples('show 3f2a', 'show 3f2a --events --json'))
    .action(show);

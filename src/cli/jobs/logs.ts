import type { Command } from 'commander';
import { connect } from '../connection.ts';
import { examples, JOB_ID } from '../help.ts';
import { printJson, printPiece, tell } from '../output/terminal.ts';
import { followOption, type QueuedOptions } from '../submission/queued.ts';
import { exitCodeOf, follow } from './follow.ts';

async function logs(id: string, options: QueuedOptions): Promise<void> {
  const client = connect(options);
  if (options.follow) {
    process.exitCode = exitCodeOf([await follow(client, id, { show: options.json ? 'events' : 'log' })]);
    return;
  }
  const log = await client.jobs.log(id);
  if (options.json) printJson({ log });
  else if (log) await printPiece(log.endsWith('\n') ? log : `${log}\n`);
  else tell(`The job has printed nothing. For its state, run: bifrost why ${id}`);
}

export default (command: Command) =>
  command
    .description("print a job's output")
    .argument(...JOB_ID)
    .addOption(followOption())
    .addHelpText('after', examples('logs 3f2a', 'logs -f 3f2a'))
    .action(logs);

import type { Command } from 'commander';
import { AGENT_BACKENDS } from '../../protocol/backends.ts';
import type { RetryRequest } from '../../protocol/job-request.ts';
import { connect } from '../connection.ts';
import { examples, JOB_ID } from '../help.ts';
import { followOption, type QueuedOptions, reportQueued } from '../submission/queued.ts';

export default (command: Command) =>
  command
    .description('submit a finished job again, as a new one')
    .argument(...JOB_ID)
    .option('-m, --model <model>', 'with this model')
    .option('-b, --backend <backend>', `on ${AGENT_BACKENDS.join(', ')}`)
    .addOption(followOption())
    .addHelpText('after', examples('retry 3f2a', 'retry 3f2a --model sonnet --follow'))
    .action(async (id: string, options: QueuedOptions & RetryRequest) => {
      const client = connect(options);
      const { backend, model } = options;
      await reportQueued(client, await client.jobs.retry(id, { backend, model }), options);
    });

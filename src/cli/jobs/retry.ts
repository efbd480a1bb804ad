import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import { AGENT_BACKENDS } from '../../protocol/backends.ts';
import type { Job } from '../../protocol/job.ts';
import type { RetryRequest } from '../../protocol/job-request.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { connect } from '../connection.ts';
import { forEachId } from '../each-id.ts';
import { UsageError } from '../exit.ts';
import { examples, JOB_IDS } from '../help.ts';
import { printResult } from '../output/terminal.ts';
import { announceQueued, followOption, type QueuedOptions } from '../submission/queued.ts';

interface Options extends QueuedOptions, RetryRequest {
  failed?: boolean;
  since?: string;
}

const DEFAULT_SINCE = '24h';

/** Each job once, and behind those that it came after: its retry waits for theirs only if they exist by then. */
function inChainOrder(jobs: Job[]): string[] {
  const unplaced = new Map(jobs.map((job) => [job.id, job]));
  function placed(id: string): string[] {
    const after = unplaced.get(id)?.after ?? [];
    return unplaced.delete(id) ? [...after.flatMap(placed), id] : [];
  }
  return jobs.flatMap(({ id }) => placed(id));
}

/** Runs and landings take up their own jobs. */
async function failedJobs({ jobs }: Client, typedSince: string): Promise<Job[]> {
  const { typedTime } = await import('../input/typed-time.ts');
  const since = typedTime('--since', typedSince, 'past');
  const failed: Job[] = [];
  for await (const job of jobs.all({ status: ['failed'], since, order: 'asc', limit: LIMITS.pageMax })) {
    if (!job.successorId && !job.runId && !job.errand) failed.push(job);
  }
  return failed;
}

async function retry(typedIds: string[], options: Options): Promise<void> {
  const { backend, model, failed = false, since = DEFAULT_SINCE } = options;
  if (failed === typedIds.length > 0) throw new UsageError('Give either the ids of jobs, or --failed.');
  if (options.since && !failed) throw new UsageError('--since goes with --failed.');
  const client = connect(options);
  const ids = inChainOrder(
    failed ? await failedJobs(client, since) : await forEachId(typedIds, options, client.jobs.get),
  );
  const jobs = await forEachId(ids, options, (id) => client.jobs.retry(id, { backend, model }));
  const [first] = jobs;
  if (first) return announceQueued(client, typedIds.length === 1 ? first : jobs, options);
  const none = `No failed job since ${since} is left to retry. To look further back, add such as --since 7d.`;
  printResult(options, { jobs }, failed && ids.length === 0 ? none : 'No job was queued.');
}

export default (command: Command) =>
  command
    .description('submit finished jobs again, as new ones')
    .argument('[ids...]', JOB_IDS)
    .option('--failed', 'every failed job that has not been retried or followed up')
    .option('--since <time>', `how far back --failed looks (default: ${DEFAULT_SINCE})`)
    .option('-m, --model <model>', 'with this model')
    .option('-b, --backend <backend>', `on ${AGENT_BACKENDS.join(', ')}, or an added agent`)
    .addOption(followOption())
    .addHelpText('after', examples('retry 3f2a --model sonnet --follow', 'retry 3f2a flaky', 'retry --failed'))
    .action(retry);

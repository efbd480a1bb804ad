import type { Client } from '../../client/client.ts';
import { logFormatter } from '../../protocol/output.ts';
import { tail } from '../../protocol/text.ts';
import { printable } from '../output/terminal.ts';
import { jobSummary } from './job-summary.ts';

const LOG_CHARS = 8000;

interface Watch {
  id: string;
  waitSeconds: number;
  cursor?: string;
}

/** Follows a job until it ends, asks or the time is up, and gives the end of what it printed after `cursor`. */
export async function watch(client: Client, { id, waitSeconds, cursor }: Watch, cancelled: AbortSignal) {
  const timeUp = AbortSignal.timeout(waitSeconds * 1000);
  const signal = AbortSignal.any([timeUp, cancelled]);
  const format = logFormatter();
  let log = '';
  let printed = 0;
  let statuses = 0;
  try {
    for await (const message of client.jobs.stream(id, { lastEventId: cursor, signal })) {
      // A question that was open already is waited on, or a watcher would spin until a person came.
      if (message.event === 'status' && statuses++ > 0 && message.data.question) break;
      if (message.event !== 'output') continue;
      const text = format(message.data);
      printed += text.length;
      log = tail(log + text, LOG_CHARS);
      cursor = message.id;
    }
  } catch (error) {
    if (!timeUp.aborted) throw error;
  }
  return {
    ...(await jobSummary(client, await client.jobs.get(id))),
    log: printable(log),
    charactersLeftOut: printed - log.length || undefined,
    cursor,
  };
}

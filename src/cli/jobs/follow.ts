import type { Client } from '../../client/client.ts';
import type { Job, Why } from '../../protocol/job.ts';
import { isFinal } from '../../protocol/job-status.ts';
import { logFormatter, type StreamEvent } from '../../protocol/output.ts';
import { shortId } from '../../protocol/text.ts';
import { EXIT } from '../exit.ts';
import { jsonText, printPiece, tell } from '../output/terminal.ts';
import { outcomeText, whyText } from './view.ts';

export interface FollowOptions {
  /** What goes to stdout: the log, each event as a line of JSON, or nothing. */
  show: 'log' | 'events' | 'nothing';
  /** What the user has already been told about the job. */
  told?: Why;
}

export const exitCodeOf = (jobs: Job[]): number =>
  jobs.some(({ status }) => status === 'failed' || status === 'cancelled') ? EXIT.failed : EXIT.ok;

/** Streams a job to its end and gives its record. Waits and the outcome are told on stderr. */
export async function follow(client: Client, id: string, { show, told }: FollowOptions): Promise<Job> {
  const format = logFormatter();
  let lineIsOpen = false;
  let lastWait = told?.summary;
  let waiting = told !== undefined && told.code !== 'starting' && told.code !== 'running';

  function remark(text: string) {
    tell(lineIsOpen ? `\n${text}` : text);
    lineIsOpen = false;
  }

  async function onStatus({ status, stale, runnerName, question }: Extract<StreamEvent, { event: 'status' }>['data']) {
    if (isFinal(status)) return;
    if (status === 'running' && !stale && !question) {
      if (waiting) remark(`Running on ${runnerName}.`);
      waiting = false;
      lastWait = undefined;
      return;
    }
    waiting = true;
    const why = await client.jobs.why(id).catch(() => undefined);
    if (why?.summary !== lastWait) remark(why ? whyText(why) : `The job is ${status}.`);
    lastWait = why?.summary;
  }

  function leave() {
    const job = shortId(id);
    remark(`Job ${job} goes on. Watch it with: bifrost logs -f ${job}\nStop it with: bifrost cancel ${job}`);
    process.exit();
  }

  // Leaving early, by Ctrl-C or because the reader has gone, must not look like the job's success.
  process.exitCode = EXIT.interrupted;
  process.once('SIGINT', leave);
  try {
    const onOutage = (error: Error) => remark(`${error.message} The job goes on, and this will catch up.`);
    for await (const message of client.jobs.stream(id, { onOutage })) {
      if (show === 'events') await printPiece(`${jsonText(message)}\n`);
      if (message.event === 'output' && show === 'log') {
        const text = format(message.data);
        if (text) lineIsOpen = !text.endsWith('\n');
        await printPiece(text);
      }
      if (message.event === 'status') await onStatus(message.data);
      if (message.event === 'end') {
        if (lineIsOpen) await printPiece('\n');
        tell(outcomeText(message.data));
        return message.data;
      }
    }
    throw new Error(`The stream of job ${id} stopped before its end.`);
  } finally {
    process.off('SIGINT', leave);
  }
}

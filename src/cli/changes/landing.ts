import type { Client } from '../../client/client.ts';
import type { Change, ChangeDetail } from '../../protocol/change.ts';
import type { Job } from '../../protocol/job.ts';
import { isFinal } from '../../protocol/job-status.ts';
import { shortId } from '../../protocol/text.ts';
import { EXIT } from '../exit.ts';
import { whyText } from '../jobs/view.ts';
import { tell } from '../output/terminal.ts';

/** Waits until none is landing, and says meanwhile what they wait for. Sets the exit code unless all have landed. */
export async function awaitLanding({ changes }: Client, ids: string[]): Promise<ChangeDetail[]> {
  let lastTold = '';
  async function onWait([first]: Change[]) {
    if (!first) return;
    const text = whyText(await changes.why(first.id));
    // The changes of one landing wait for the same thing.
    if (text !== lastTold) tell(`${shortId(first.id)}: ${text}`);
    lastTold = text;
  }
  function leave() {
    tell('The landing goes on. See it with: bifrost changes\nStop it with: bifrost cancel ID');
    process.exit(EXIT.interrupted);
  }
  process.once('SIGINT', leave);
  const ended = await changes.wait(ids, { onWait }).finally(() => process.off('SIGINT', leave));
  if (ended.some(({ state }) => state !== 'landed')) process.exitCode = EXIT.failed;
  return ended;
}

/** Once a job has ended, what can still move under its id is its change. */
export const changeLeftBy = async ({ changes }: Client, job: Job): Promise<ChangeDetail | undefined> =>
  job.changeId && isFinal(job.status) ? changes.get(job.changeId) : undefined;

export const isLandingUnfinished = ({ state, errorKind }: Change): boolean =>
  state === 'landing' || (state === 'open' && errorKind !== null);

import type { Client } from '../../client/client.ts';
import type { Change, ChangeDetail } from '../../protocol/change.ts';
import type { Job } from '../../protocol/job.ts';
import { isFinal } from '../../protocol/job-status.ts';
import { shortId } from '../../protocol/text.ts';
import { EXIT } from '../exit.ts';
import { whyText } from '../jobs/view.ts';
import { tell } from '../output/terminal.ts';

const ENDS = ['landed', 'conflict', 'verify', 'blocked'];

/** Waits until none is landing, and says meanwhile what they wait for. Sets the exit code unless all have landed. */
export async function awaitLanding({ changes }: Client, ids: string[]): Promise<ChangeDetail[]> {
  const told = new Set<string>();
  async function onWait([first]: Change[]) {
    if (!first) return;
    const why = await changes.why(first.id);
    // The changes of one landing wait for the same thing, and an end is told by the caller.
    if (told.has(why.summary) || ENDS.includes(why.code)) return;
    told.add(why.summary);
    tell(`${shortId(first.id)}: ${whyText(why).replaceAll('\n', '\n  ')}`);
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

import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../client/client.ts';
import { isTransient } from '../../client/faults.ts';
import { isLive, needsPerson, type RunDetail } from '../../protocol/runs/api.ts';
import { EXIT } from '../exit.ts';
import { whyText } from '../jobs/view.ts';
import { tell } from '../output/terminal.ts';

export const WAIT = ['--wait', 'wait for the run to end, and exit with 1 unless it completes'] as const;

const LONGEST_PAUSE_MS = 3000;

/** Follows a run to its end, through outages, and says when it needs a person. */
export async function waitForRun(client: Client, first: RunDetail): Promise<RunDetail> {
  const startedAt = performance.now();
  let run = first;
  let told = '';
  while (isLive(run.state)) {
    const need = needsPerson(run.why) ? `${run.why.code} ${run.why.fix}` : '';
    if (need && need !== told) tell(whyText(run.why));
    told = need;
    await sleep(Math.min(LONGEST_PAUSE_MS, 100 + (performance.now() - startedAt) / 20));
    run = await client.runs.get(run.runId).catch((error) => (isTransient(error) ? run : Promise.reject(error)));
  }
  if (run.state !== 'completed') process.exitCode = EXIT.failed;
  return run;
}

// Files go by requests of their own, beside the exchange. This is how long the runner keeps trying one.
import { aborted } from 'node:util';
import { backoffMs } from '../../client/backoff.ts';
import type { Client } from '../../client/client.ts';
import { pause } from '../../client/transport.ts';
import { Problem } from '../../protocol/problem.ts';

const MOST_FAILURES = 6;
const LONGEST_PAUSE_MS = 5000;
const LONGEST_OUTAGE_MS = 12 * 3600 * 1000;

/**
 * Waits out a plane that is away, which could take neither the job's outcome nor give its slot to another.
 * A plane that is up and still fails gets a few tries, and one that refuses gets none.
 */
export async function patiently<Result>(
  client: Client,
  signal: AbortSignal,
  transfer: () => Promise<Result>,
): Promise<Result> {
  const deadline = performance.now() + LONGEST_OUTAGE_MS;
  for (let tries = 1, failures = 0; ; tries++) {
    try {
      return await transfer();
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof Problem && error.document.status < 500) throw error;
      const isUp = client.health().catch(() => false);
      if (await Promise.race([isUp, aborted(signal, isUp)])) failures += 1;
      if (failures === MOST_FAILURES || performance.now() > deadline) throw error;
      await pause(backoffMs(tries, LONGEST_PAUSE_MS), signal);
    }
  }
}

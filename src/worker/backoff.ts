const MAX_WAIT_MS = 30 * 60_000;

/** Doubles with each strike up to half an hour. `jitter`, from 0 to 1, takes off up to a fifth. */
export const backoffMs = (strikes: number, firstWaitSeconds: number, jitter: number): number =>
  Math.round(Math.min(MAX_WAIT_MS, firstWaitSeconds * 1000 * 2 ** strikes) * (1 - jitter / 5));

const FIRST_MS = 100;

/** The wait after this many failures in a row. Jitter keeps a fleet from coming back all at once. */
export const backoffMs = (failures: number, capMs: number): number =>
  Math.min(capMs, FIRST_MS * 2 ** (failures - 1)) * (0.5 + Math.random() / 2);

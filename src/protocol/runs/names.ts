export const DEFAULT_RUNS_DIR = '.a5c/runs';

/** A step's effect id is the first 16 hex digits of this text's SHA-256, so a process knows it before the plane does. */
export const effectIdSource = (runId: string, key: string): string => `${runId}:${key}`;

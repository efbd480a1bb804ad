// A loop goes on until the agent proves that it has finished. These are its rules, for jobs and interactive sessions.

export type StopReason = 'promise' | 'max_iterations' | 'runaway';

/** A runaway is judged by this many iterations, the latest ones. */
export const RUNAWAY_ITERATIONS = 3;
export const RUNAWAY_AVERAGE_MS = 15_000;

export interface Iteration {
  ms: number;
  /** Whether it changed any file. Where that cannot be known, it did. */
  changed: boolean;
}

export interface LoopState {
  /** Iterations that have ended. */
  iterations: number;
  /** The latest of them, oldest first. */
  recent: Iteration[];
}

export const NEW_LOOP: LoopState = { iterations: 0, recent: [] };

export const newSecret = (): string => crypto.randomUUID().replaceAll('-', '');

/** It never spells the promise out, so an agent that repeats its prompt proves nothing. */
export const promiseInstruction = (secret: string): string =>
  `Your completion code is ${secret}. When the whole task is truly complete, and only then, end your reply with that code between the tags <promise> and </promise>. Until then you will be asked to go on.`;

/** Whitespace and letter case do not count, since models wrap and restyle what they copy. */
export const hasPromise = (text: string, secret: string): boolean =>
  text
    .replace(/\s/g, '')
    .toLowerCase()
    .includes(`<promise>${secret.replace(/\s/g, '').toLowerCase()}</promise>`);

export const withoutPromise = (text: string): string => text.replace(/<promise>[^<]*<\/promise>\s*$/i, '');

function isRunaway(recent: Iteration[]): boolean {
  const totalMs = recent.reduce((sum, { ms }) => sum + ms, 0);
  const isFast = recent.length >= RUNAWAY_ITERATIONS && totalMs / recent.length < RUNAWAY_AVERAGE_MS;
  return isFast && !recent.some(({ changed }) => changed);
}

/** The loop once another iteration has ended. It goes on unless there is a `stopReason`. */
export function afterIteration(
  state: LoopState,
  { promised, ...iteration }: Iteration & { promised: boolean },
  maxIterations: number,
): LoopState & { stopReason?: StopReason } {
  const next = { iterations: state.iterations + 1, recent: [...state.recent, iteration].slice(-RUNAWAY_ITERATIONS) };
  if (promised) return { ...next, stopReason: 'promise' };
  if (next.iterations >= maxIterations) return { ...next, stopReason: 'max_iterations' };
  return isRunaway(next.recent) ? { ...next, stopReason: 'runaway' } : next;
}

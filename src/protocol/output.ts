import type { Job } from './job.ts';

/** `text` is the agent's own words, or a shell job's stdout. A `note` is Bifrost speaking. */
export const OUTPUT_TYPES = ['text', 'tool', 'tool_result', 'stderr', 'note'] as const;

export interface Output {
  type: (typeof OUTPUT_TYPES)[number];
  /** For `tool`, what it was called with. */
  text: string;
  /** The tool's name, for `tool` and `tool_result`. */
  tool?: string;
}

/** The note that ends a gap which a damaged spool has left. */
export const OUTPUT_LOST = "Output was lost here: the runner's copy of it was damaged.";

/** A job's `setup` and `verify` are logged as tools of these names, though no agent calls them. */
export const isScript = (tool: string): boolean => tool === 'setup' || tool === 'verify';

/** Output numbered from 1 within its lease. Any other gap in the numbers is output that was dropped for its size. */
export interface Chunk extends Output {
  seq: number;
}

/**
 * The server-sent events of a job's stream. `output` has an id for `Last-Event-ID`. `status` comes first and at each
 * change, and `end` last.
 */
export type StreamEvent =
  | { event: 'output'; id: string; data: Output }
  | {
      event: 'status';
      data: Pick<Job, 'status' | 'runnerName' | 'attempt' | 'retryAt' | 'stale' | 'error' | 'question'>;
    }
  | { event: 'end'; data: Job };

/** Returns a function that turns a job's output, piece by piece, into the plain text of its log. */
export function logFormatter(): (output: Output) => string {
  let atLineStart = true;
  return ({ type, text, tool }) => {
    const line = (content: string) => `${atLineStart ? '' : '\n'}${content.trimEnd()}\n`;
    let formatted = text;
    if (type === 'tool') formatted = line(`[${tool}] ${text}`);
    if (type === 'tool_result') formatted = text.trim() && line(text.trimEnd().replace(/^/gm, '  | '));
    if (type === 'note') formatted = line(`[bifrost] ${text}`);
    if (formatted) atLineStart = formatted.endsWith('\n');
    return formatted;
  };
}

// What a process threw, in words that lead to its own file and line.
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';
import type { Job } from '../../../protocol/job.ts';
import type { StepError as PublicStepError } from '../../../protocol/runs/process.ts';

export class StepError extends Error implements PublicStepError {
  override readonly name = 'StepError';

  constructor(
    message: string,
    readonly key: string,
    readonly effectId: string,
    readonly job?: Job,
  ) {
    super(message);
  }
}

const OUR_FOLDERS = [dirname(import.meta.url), dirname(fileURLToPath(import.meta.url))];
const FRAMES_SHOWN = 5;

/** The lines of a stack that are in the user's code. */
export const ownFrames = ({ stack = '' }: Error): string[] =>
  stack
    .split('\n')
    .filter((line) => /^ {4}at .*:\d+:\d+\)?$/.test(line) && !/[ (]node:/.test(line))
    .filter((line) => !OUR_FOLDERS.some((folder) => line.includes(folder)))
    .slice(0, FRAMES_SHOWN);

/** The error and all that led to it. */
function causes(thrown: unknown): unknown[] {
  const found = new Set([thrown]);
  for (const each of found) {
    if (each instanceof Error && each.cause !== undefined) found.add(each.cause);
    if (each instanceof AggregateError) for (const inner of each.errors) found.add(inner);
  }
  return [...found];
}

export function describeFailure(thrown: unknown, entry: string): { error: string; effectIds: string[] } {
  const all = causes(thrown);
  const accounts = all.map((each) => {
    if (!(each instanceof Error)) return `${entry} threw ${inspect(each)}. Throw an Error, which knows its line.`;
    const frames = ownFrames(each);
    return [`${each.name}: ${each.message}`, ...(frames.length > 0 ? frames : [`    in ${entry}`])].join('\n');
  });
  const effectIds = all.flatMap((each) => (each instanceof StepError ? each.effectId : []));
  return { error: accounts.join('\nCaused by '), effectIds };
}

/** For an error that was made after an await, whose stack may not show the line that asked: `site` does. */
export function placedAt<Thrown extends Error>(error: Thrown, site: Error): Thrown {
  return Object.assign(error, { stack: [`${error.name}: ${error.message}`, ...ownFrames(site)].join('\n') });
}

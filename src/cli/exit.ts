// How a command ends when something is wrong: one line on stderr, and an exit code that scripts can tell apart.

import { PlaneUnreachable } from '../client/faults.ts';
import { NotUtf8 } from '../protocol/decode.ts';
import { PROBLEMS, Problem } from '../protocol/problem.ts';
import { BadSetting } from '../runner/errors.ts';
import { jsonText, tell } from './output/terminal.ts';

export const EXIT = { ok: 0, failed: 1, usage: 2, unreachable: 3, denied: 4, interrupted: 130 } as const;

export const EXIT_CODES_HELP = `
Exit codes:
  0 success   1 it failed, or the job did   2 bad input
  3 no plane answers   4 token refused   130 interrupted`;

/** The user typed or saved something that cannot work. */
export class UsageError extends Error {}

interface Verdict {
  exitCode: number;
  code: string;
  advice?: string;
}

function verdictOn(error: Error): Verdict {
  if ([UsageError, BadSetting, NotUtf8].some((kind) => error instanceof kind))
    return { exitCode: EXIT.usage, code: 'usage' };
  if (error instanceof PlaneUnreachable) {
    const advice = error.reason === 'refused' ? 'Check BIFROST_URL, or start a plane with: bifrost up' : undefined;
    return { exitCode: EXIT.unreachable, code: 'unreachable', advice };
  }
  if (!(error instanceof Problem)) return { exitCode: EXIT.failed, code: 'failed' };
  const { code, status } = error.document;
  if (code === 'unauthorized' && !error.message.includes('BIFROST_TOKEN')) {
    const advice = 'For a command, set BIFROST_TOKEN: a stored token goes only to the URL stored with it.';
    return { exitCode: EXIT.denied, code, advice };
  }
  if (code === 'unauthorized' || code === 'forbidden') return { exitCode: EXIT.denied, code };
  if (code === 'not_found' && error.message.startsWith('There is no route')) {
    return {
      exitCode: EXIT.failed,
      code,
      advice: 'The plane may be older than this command. To compare them, run: bifrost doctor',
    };
  }
  const isBadInput = status === PROBLEMS.invalid_request[0] || code === 'too_large';
  return { exitCode: isBadInput ? EXIT.usage : EXIT.failed, code };
}

/** Errors that the language throws by itself are our bugs, and only those are worth a stack trace. */
const isBug = (error: Error) => !('code' in error) && /^(Type|Reference|Range|Syntax)Error$/.test(error.name);

/** Prints the fault, and gives the exit code. */
export function printFault(thrown: unknown, { json }: { json?: boolean }): number {
  const error = thrown instanceof Error ? thrown : new Error(String(thrown));
  const { exitCode, code, advice } = verdictOn(error);
  const detail = isBug(error) ? `${error.stack}` : [error.message, ...(advice ? [advice] : [])].join(' ');
  if (json) process.stderr.write(`${jsonText({ ...(error instanceof Problem && error.document), code, detail })}\n`);
  else tell(`error: ${detail}`);
  return exitCode;
}

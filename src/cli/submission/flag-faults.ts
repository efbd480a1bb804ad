// The plane names a job's fields as the API does. Somebody who typed a flag is told of that flag.
import { Problem } from '../../protocol/problem.ts';
import { JOB_FLAGS } from './job-flags.ts';

export interface FieldFault {
  field: string;
  message: string;
}

/** The fault in the name of the flag that sets its field, if `isMeant` holds for the field's path. */
export function inFlagTerms({ message }: FieldFault, isMeant = (_path: string) => true): string | undefined {
  // A schedule has its job under `job`, and a run its payloads under `tasks`. A space may stand for a dot.
  const text = message.replace(/^(\[\d+\]|job)\./, '').replace(/^tasks\./, 'payload.');
  const dotted = text.replaceAll(' ', '.');
  const [path, flag] =
    [...JOB_FLAGS].findLast(([each]) => [`${each}.`, `${each}[`].some((start) => dotted.startsWith(start))) ?? [];
  return path && flag && isMeant(path) ? flag.long + text.slice(path.length).replace(/^\S*/, '') : undefined;
}

/** For a request's `catch`: throws the plane's refusal again, with each fault in other words and told once. */
export const reworded =
  (words: (fault: FieldFault) => string) =>
  (error: unknown): never => {
    if (!(error instanceof Problem) || !error.document.errors?.length) throw error;
    throw new Problem({ ...error.document, detail: [...new Set(error.document.errors.map(words))].join('\n') });
  };

export const withFlagNames = reworded((fault) => inFlagTerms(fault) ?? fault.message);

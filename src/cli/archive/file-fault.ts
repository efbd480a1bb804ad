import { getSystemErrorMap } from 'node:util';

/** The system's own words for why a file cannot be used, such as "no space left on device". */
export function fileFault(error: unknown): string {
  const { errno = 0, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno)?.[1] ?? message;
}

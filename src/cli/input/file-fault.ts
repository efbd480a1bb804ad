import { getSystemErrorMap } from 'node:util';

/** The system's own words for why a file cannot be used, such as "no space left on device". */
export function fileFault(error: unknown): string {
  const { code, errno = 0, message } = error as NodeJS.ErrnoException;
  if (code === 'EISDIR') return 'it is a folder';
  return getSystemErrorMap().get(errno)?.[1] ?? message;
}

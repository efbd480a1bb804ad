/** The code of a system error, such as `ENOENT`. */
export const errorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

export const errorMessage = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** A flag or a variable has a value that cannot work. */
export class BadSetting extends Error {}

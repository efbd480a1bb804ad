// `Git.fields` spells a path with a character for each byte. These turn such a path into what others need.

const NAMED = 10;

export const readable = (path: string): string => Buffer.from(path, 'latin1').toString();

/** The reverse of `readable`. */
export const asListed = (path: string): string => Buffer.from(path).toString('latin1');

export const onDisk = (folder: string, path: string): Buffer =>
  Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(path, 'latin1')]);

/** For a message. */
export function named(paths: string[]): string {
  const rest = paths.length > NAMED ? ` and ${paths.length - NAMED} more` : '';
  return paths.slice(0, NAMED).map(readable).join(', ') + rest;
}

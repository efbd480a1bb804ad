// What a search of jobs finds. The plane does it in SQL, and the dashboard for the jobs that its feed brings.
import type { Job } from './job.ts';

/** The start of an id, bare or as its channel is named. */
export const idStartIn = (search: string): string | undefined =>
  /^(?:#?job-)?([0-9a-f]{4,16})$/.exec(search.trim().toLowerCase())?.[1];

const folded = (text: string) => text.normalize().toUpperCase();

export function isFoundBy(search: string, { id, title, name }: Job): boolean {
  const idStart = idStartIn(search);
  if (idStart && id.startsWith(idStart)) return true;
  return folded(`${title}\n${name ?? ''}`).includes(folded(search.trim()));
}

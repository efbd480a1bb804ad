// `cancel A B` acts on two jobs, so people type `resume A B` too, where B would become A's prompt.
import type { Client } from '../../client/client.ts';
import { Problem } from '../../protocol/problem.ts';
import { UsageError } from '../exit.ts';

/** A shorter word, such as the answer `1`, starts some id by chance. */
const MIN_ID_CHARS = 4;
const ID_OR_NAME = /^[\p{L}\p{N}_][^\s/]{0,99}$/u;

async function isJob({ jobs }: Client, word: string): Promise<boolean> {
  if (!ID_OR_NAME.test(word)) return false;
  const job = await jobs.get(word).catch((error) => (error instanceof Problem ? undefined : Promise.reject(error)));
  return job !== undefined && (job.name === word || word.length >= MIN_ID_CHARS);
}

/** Throws if each word of a text is the id or the name of a job. */
export async function refuseIdsAsText(client: Client, words: string[]): Promise<void> {
  if (words.length === 0) return;
  for (const word of words) if (!(await isJob(client, word))) return;
  throw new UsageError(
    `${words[0]} is a job, but this command takes one job and then a text. Give it once for each job, or add a word to the text.`,
  );
}

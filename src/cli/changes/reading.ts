// All that a reviewer reads of one change.

import type { Client } from '../../client/client.ts';
import type { ChangeDetail } from '../../protocol/change.ts';
import type { Job } from '../../protocol/job.ts';
import { closingNoteOf, filesOf } from '../../protocol/patch.ts';
import { newsSince } from '../../protocol/patch-news.ts';
import { Problem } from '../../protocol/problem.ts';
import { printable } from '../output/terminal.ts';
import { diffText, newsText } from './diff-text.ts';
import { changeText, isChangedSinceReview } from './view.ts';

export interface Reading {
  change: ChangeDetail;
  first?: Job;
  head?: Job;
  patch: string;
  /** What the patch lacks, and where to get that. */
  note?: string;
  /** The patch at the last look or the request to land, if an agent has worked on the change since. */
  earlier?: { heading: string; patch: string };
}

/** A change can outlast its jobs' records and patches. */
function expiry(error: unknown): Problem {
  if (error instanceof Problem && error.code === 'not_found') return error;
  throw error;
}

const ifKept = <Value>(request: Promise<Value>) => request.catch((error) => void expiry(error));

export async function readingOf({ changes, jobs }: Client, id: string): Promise<Reading> {
  const change = await changes.get(id);
  const [heading, earlierId] = isChangedSinceReview(change)
    ? ['What its agent changed after your review', change.reviewedJobId]
    : ['New since your last look', change.seenJobId];
  const [first, head, patch, earlier] = await Promise.all([
    ifKept(jobs.get(change.id)),
    ifKept(jobs.get(change.summaryJobId)),
    changes.diff(change.id).catch(expiry),
    earlierId && earlierId !== change.headJobId ? ifKept(jobs.diff(earlierId)) : undefined,
  ]);
  if (patch instanceof Problem) return { change, first, head, patch: '', note: patch.message };
  const note = closingNoteOf(patch);
  return { change, first, head, patch, note, earlier: earlier === undefined ? undefined : { heading, patch: earlier } };
}

export function readingText({ change, first, head, patch, note, earlier }: Reading): string {
  const files = filesOf(patch);
  return [
    printable(changeText(change, first, head)),
    earlier && newsText(earlier.heading, newsSince(filesOf(earlier.patch), files)),
    files.length > 0 && diffText('The whole change', files),
    note && printable(note),
  ]
    .filter(Boolean)
    .join('\n\n');
}

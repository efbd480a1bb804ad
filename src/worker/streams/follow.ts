import type { Job } from '../../protocol/job.ts';
import { isFinal } from '../../protocol/job-status.ts';
import type { StreamEvent } from '../../protocol/output.ts';
import type { Database } from '../db/database.ts';
import type { FeedMessage, JobState } from '../engine/switchboard.ts';
import { heldJobRecord } from '../jobs/record.ts';
import type { JobRow } from '../jobs/schema.ts';
import { type HeldJob, rereadJob } from '../jobs/store.ts';
import { type Feed, statusOf } from './feed.ts';
import type { LogCursor } from './log-cursor.ts';
import { asEvents } from './responses.ts';

const KEEP_ALIVE_MS = 15_000;
const MAX_EARLY_MESSAGES = 32;
const LONGEST_GAP_MS = 2000;

type OutputMessage = Extract<FeedMessage, { type: 'output' }>;

export interface Watched {
  db: Database;
  /** As it was before the feed was opened. It is read again, so that nothing falls between the two. */
  job: JobRow;
  state: JobState;
  /** Whether the viewer has that state, and the log as far as the row lists it. */
  isReplayed: boolean;
  cursor: LogCursor;
  feed: Feed;
  /** Has the runner hand in the output since the last block. */
  flush(): Promise<unknown>;
}

const bySeq = (a: OutputMessage, b: OutputMessage): number => (a.chunks[0]?.seq ?? 0) - (b.chunks[0]?.seq ?? 0);

/** A job's stream: what is stored, then what happens, until it ends. An empty list is a sign of life. */
export async function* follow(watched: Watched): AsyncGenerator<StreamEvent[]> {
  const { db, cursor, feed, flush } = watched;
  let told = JSON.stringify(watched.state);
  function ifChanged(state: JobState): StreamEvent[] {
    const isNew = JSON.stringify(state) !== told;
    told = JSON.stringify(state);
    return isNew ? [{ event: 'status', data: state }] : [];
  }
  const ending = (job: Job): StreamEvent[] => [...ifChanged(statusOf(job)), { event: 'end', data: job }];

  // Live output can overtake the block before it. It waits here, and if it is dropped its own block brings it.
  let early: OutputMessage[] = [];
  function inOrder(message: OutputMessage): StreamEvent[] {
    const candidates = [message, ...early].sort(bySeq);
    early = [];
    return candidates.flatMap((candidate) => {
      const { lease, chunks, isStored } = candidate;
      if (cursor.reaches(lease, chunks)) return asEvents(cursor.advance(lease, chunks));
      if (!isStored && early.length < MAX_EARLY_MESSAGES) early.push(candidate);
      return [];
    });
  }

  let logBytes = watched.job.logBytes;
  let rereading: Promise<HeldJob> | undefined = rereadJob(db, watched.job);
  // It is awaited after the stored output, which need not wait for it.
  rereading.catch(() => {});
  if (!watched.isReplayed) {
    yield [{ event: 'status', data: watched.state }];
    if (logBytes > 0) for await (const pieces of cursor.stored(db, watched.job)) yield asEvents(pieces);
  }

  let isBehind = true;
  let gapSince: number | undefined;
  for (;;) {
    if (isBehind) {
      const found = await (rereading ?? rereadJob(db, watched.job));
      rereading = undefined;
      const job = heldJobRecord(found);
      if (found.job.logBytes > logBytes)
        for await (const pieces of cursor.stored(db, found.job)) yield asEvents(pieces);
      logBytes = found.job.logBytes;
      if (isFinal(job.status)) return yield ending(job);
      yield ifChanged(statusOf(job));
    }

    const { messages, hasOverflowed, isClosed } = await feed.take(KEEP_ALIVE_MS);
    isBehind = hasOverflowed;
    const events: StreamEvent[][] = [];
    for (const message of messages) {
      if (message.type === 'status') events.push(ifChanged(message.status));
      else if (message.type === 'output') {
        isBehind ||= message.isStored && !cursor.reaches(message.lease, message.chunks);
        events.push(inOrder(message));
      } else if (!isBehind) return yield [...events.flat(), ...ending(message.job)];
    }
    yield events.flat();
    // Live output has been lost, and the block that has it may be minutes away.
    gapSince = early.length > 0 ? (gapSince ?? Date.now()) : undefined;
    if (gapSince !== undefined && Date.now() - gapSince >= LONGEST_GAP_MS) {
      [early, gapSince] = [[], undefined];
      await flush();
    }
    // The client reconnects, and goes on from its last event.
    if (isClosed && !isBehind) return;
  }
}

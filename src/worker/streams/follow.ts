import type { Job } from '../../protocol/job.ts';
import { isFinal } from '../../protocol/job-status.ts';
import type { StreamEvent } from '../../protocol/output.ts';
import type { Database } from '../store/database.ts';
import { type Feed, type FeedMessage, type JobState, statusOf } from './feed.ts';
import type { LogCursor, Positioned } from './log-cursor.ts';

const KEEP_ALIVE_MS = 15_000;
const MAX_EARLY_MESSAGES = 32;

type OutputMessage = Extract<FeedMessage, { type: 'output' }>;

export interface Watched {
  db: Database;
  jobSeq: number;
  readJob: () => Promise<Job>;
  cursor: LogCursor;
  /** Opened before the first read of D1, so that nothing falls between the two. */
  feed: Feed;
}

const asEvents = (pieces: Positioned[]): StreamEvent[] =>
  pieces.map(({ id, output }) => ({ event: 'output', id, data: output }));

/** A job's stream: what is stored, then what happens, until it ends. An empty list is a sign of life. */
export async function* follow({ db, jobSeq, readJob, cursor, feed }: Watched): AsyncGenerator<StreamEvent[]> {
  let told = '';
  const ifChanged = (state: JobState): StreamEvent[] => {
    const isNew = JSON.stringify(state) !== told;
    told = JSON.stringify(state);
    return isNew ? [{ event: 'status', data: state }] : [];
  };
  // Live output can overtake the block before it. It waits here, and if it is dropped its own block brings it.
  let early: OutputMessage[] = [];
  let isBehind = true;

  for (;;) {
    if (isBehind) {
      const job = await readJob();
      const isFirst = told === '';
      if (isFirst) yield ifChanged(statusOf(job));
      for await (const pieces of cursor.stored(db, jobSeq)) yield asEvents(pieces);
      if (isFinal(job.status)) return yield [...ifChanged(statusOf(job)), { event: 'end', data: job }];
      if (!isFirst) yield ifChanged(statusOf(job));
    }

    const { messages, hasOverflowed, isClosed } = await feed.take(KEEP_ALIVE_MS);
    isBehind = hasOverflowed;
    const events: StreamEvent[][] = [];
    for (const message of messages) {
      if (message.type === 'status') {
        if (isFinal(message.status.status)) isBehind = true;
        else events.push(ifChanged(message.status));
        continue;
      }
      if (message.isStored && !cursor.reaches(message.lease, message.chunks)) isBehind = true;
      early = [message, ...early]
        .sort((a, b) => (a.chunks[0]?.seq ?? 0) - (b.chunks[0]?.seq ?? 0))
        .filter((waiting) => {
          if (!cursor.reaches(waiting.lease, waiting.chunks)) return !waiting.isStored;
          events.push(asEvents(cursor.advance(waiting.lease, waiting.chunks)));
          return false;
        })
        .slice(0, MAX_EARLY_MESSAGES);
    }
    yield events.flat();
    // The client reconnects, and goes on from its last event.
    if (isClosed && !isBehind) return;
  }
}

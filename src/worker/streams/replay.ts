// A stored log as a response. A long one is unpacked and written out by the reader.
import type { Job } from '../../protocol/job.ts';
import type { StreamEvent } from '../../protocol/output.ts';
import type { Database } from '../db/database.ts';
import type { JobState } from '../engine/switchboard.ts';
import { inReader } from '../http/reader.ts';
import type { RouteContext } from '../http/route.ts';
import type { JobRow } from '../jobs/schema.ts';
import { statusOf } from './feed.ts';
import { LogCursor, type StoredLog } from './log-cursor.ts';
import { asEvents, eventStreamResponse, logResponse } from './responses.ts';

/** The Worker writes out this much by itself. */
const SHORT_BYTES = 20_000;

const storedLogOf = ({ seq, logBytes, leases }: StoredLog): StoredLog => ({ seq, logBytes, leases });

const writeText = ({ db }: RouteContext, log: StoredLog) => logResponse(new LogCursor().stored(db, log));
const writeLongText = inReader('log', writeText);

export const logText = async (context: RouteContext, log: StoredLog): Promise<Response> =>
  (log.logBytes > SHORT_BYTES ? writeLongText : writeText)(context, storedLogOf(log));

/** A job that has ended has nothing to follow, so this is its whole stream. */
async function* replayed(db: Database, log: StoredLog, cursor: string, state: JobState, end?: Job) {
  yield [{ event: 'status', data: state }] satisfies StreamEvent[];
  for await (const pieces of new LogCursor(cursor).stored(db, log, { isOnlyAsListed: !end })) yield asEvents(pieces);
  if (end) yield [{ event: 'end', data: end }] satisfies StreamEvent[];
}

const writeEvents = ({ db }: RouteContext, log: StoredLog, cursor: string, state: JobState, end?: Job) =>
  eventStreamResponse(replayed(db, log, cursor, state, end), () => {});
const writeManyEvents = inReader('replay', writeEvents);

const hasFarToGo = (cursor: LogCursor, log: StoredLog) => cursor.unseenShare(log) * log.logBytes > SHORT_BYTES;

export async function endedStream(
  context: RouteContext,
  job: JobRow,
  record: Job,
  cursor: LogCursor,
): Promise<Response> {
  const write = hasFarToGo(cursor, job) ? writeManyEvents : writeEvents;
  return write(context, storedLogOf(job), cursor.id, statusOf(record), record);
}

/** If the cursor has far to go: a stream's first events, up to where the row says the log ends. It moves the cursor there. */
export async function longReplay(context: RouteContext, job: JobRow, state: JobState, cursor: LogCursor) {
  if (!hasFarToGo(cursor, job)) return undefined;
  const { body } = await writeManyEvents(context, storedLogOf(job), cursor.id, state);
  cursor.skip(job);
  return body;
}

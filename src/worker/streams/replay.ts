// A stored log as a response. A long one is unpacked and written out by the reader.
import type { StreamEvent } from '../../protocol/output.ts';
import type { Database } from '../db/database.ts';
import type { JobState } from '../engine/switchboard.ts';
import { inReader } from '../http/reader.ts';
import type { RouteContext } from '../http/route.ts';
import { recordOf } from '../jobs/access.ts';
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

async function* replayed(db: Database, log: StoredLog, cursor: string, state: JobState): AsyncGenerator<StreamEvent[]> {
  yield [{ event: 'status', data: state }];
  for await (const pieces of new LogCursor(cursor).stored(db, log, { isOnlyAsListed: true })) yield asEvents(pieces);
}

const writeEvents = inReader('replay', ({ db }, log: StoredLog, cursor: string, state: JobState) =>
  eventStreamResponse(replayed(db, log, cursor, state), () => {}),
);

/** If the cursor has far to go: a stream's first events, up to where the row says the log ends. It moves the cursor there. */
export async function longReplay(context: RouteContext, job: JobRow, cursor: LogCursor) {
  if (cursor.unseenShare(job) * job.logBytes <= SHORT_BYTES) return undefined;
  const state = statusOf(await recordOf(context.db, job));
  const { body } = await writeEvents(context, storedLogOf(job), cursor.id, state);
  cursor.skip(job);
  return { body, state };
}

// A stored log as a response. A long one is unpacked and written out by the reader.
import { inReader } from '../http/reader.ts';
import type { RouteContext } from '../http/route.ts';
import { LogCursor, type StoredLog } from './log-cursor.ts';
import { logResponse, replayResponse } from './responses.ts';

/** The Worker writes out this much by itself. */
const SHORT_BYTES = 20_000;

const storedLogOf = ({ seq, logBytes, leases }: StoredLog): StoredLog => ({ seq, logBytes, leases });

const writeText = ({ db }: RouteContext, log: StoredLog) => logResponse(new LogCursor().stored(db, log));
const writeLongText = inReader('log', writeText);

export const logText = async (context: RouteContext, log: StoredLog): Promise<Response> =>
  (log.logBytes > SHORT_BYTES ? writeLongText : writeText)(context, storedLogOf(log));

const writeEvents = inReader('replay', ({ db }, log: StoredLog, cursor: string) =>
  replayResponse(new LogCursor(cursor).stored(db, log, { isOnlyAsListed: true })),
);

/** If the cursor has far to go, gives the server-sent events up to where the row says the log ends, and moves it there. */
export async function longReplay(context: RouteContext, log: StoredLog, cursor: LogCursor) {
  if (cursor.unseenShare(log) * log.logBytes <= SHORT_BYTES) return undefined;
  const { body } = await writeEvents(context, storedLogOf(log), cursor.id);
  cursor.skip(log);
  return body ?? undefined;
}

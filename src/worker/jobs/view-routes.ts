import { SeqCursor } from '../../protocol/filters.ts';
import { JobHistory } from '../../protocol/history.ts';
import { Why } from '../../protocol/job.ts';
import { isFinal } from '../../protocol/job-status.ts';
import { ROLES } from '../../protocol/token.ts';
import { readSituation } from '../dispatch/situation.ts';
import { why } from '../dispatch/why.ts';
import { type RouteContext, route } from '../http/route.ts';
import { Feed, statusOf } from '../streams/feed.ts';
import { follow } from '../streams/follow.ts';
import { LogCursor } from '../streams/log-cursor.ts';
import { endedStream, logText, longReplay } from '../streams/replay.ts';
import { eventStreamResponse } from '../streams/responses.ts';
import { readableHeldJob, readableJob } from './access.ts';
import { withCurrentAdvice } from './advice.ts';
import { diffOf } from './diff.ts';
import { eventRecord, heldJobRecord } from './record.ts';
import { JOB } from './routes.ts';
import type { JobRow } from './schema.ts';
import { eventsAfter } from './store.ts';

const EVENTS_PER_PAGE = 1000;

const view = { method: 'get', roles: ROLES } as const;

/** The job, once its runner has handed in the output since the last block. */
async function flushedJob(context: RouteContext & { params: { id: string } }): Promise<JobRow> {
  const job = await readableJob(context, context.params.id);
  if (job.status === 'running' && job.runnerName) await context.coordinator.flush(job.runnerName, job.id);
  return job;
}

export const jobViewRoutes = [
  route(
    {
      ...view,
      paths: [`${JOB}/diff`],
      summary: "A job's changes as a patch, also while it runs",
      result: 'text/plain',
    },
    async (context) => {
      const patch = await diffOf(context, await readableJob(context, context.params.id));
      return new Response(patch, { headers: { 'content-type': 'text/plain; charset=utf-8' } });
    },
  ),

  route(
    {
      ...view,
      paths: [`${JOB}/events`],
      summary: "A job's history: the channel #job-ID",
      query: { cursor: SeqCursor.optional() },
      result: JobHistory,
    },
    async (context) => {
      const job = await flushedJob(context);
      const rows = await eventsAfter(context.db, job.seq, context.query.cursor ?? 0, EVENTS_PER_PAGE);
      const nextCursor = rows.length === EVENTS_PER_PAGE ? String(rows.at(-1)?.seq) : null;
      return { channel: `#job-${job.id}`, events: rows.map(eventRecord), nextCursor };
    },
  ),

  route(
    { ...view, paths: [`${JOB}/log`], summary: "A job's output as plain text", result: 'text/plain' },
    async (context) => logText(context, await flushedJob(context)),
  ),

  route(
    { ...view, paths: [`${JOB}/why`], summary: 'Why a job is in its state, and what would move it on', result: Why },
    async (context) => {
      const [job, situation] = await Promise.all([readableJob(context, context.params.id), readSituation(context)]);
      const [advised = job] = await withCurrentAdvice(context.db, [job]);
      return why(advised, situation);
    },
  ),

  route(
    {
      ...view,
      paths: [`${JOB}/stream`, '/jobs/{id}/stream'],
      summary: "A job's output as server-sent events: it replays, follows and ends with the job",
      result: 'text/event-stream',
    },
    async (context) => {
      const { request, db, coordinator } = context;
      const { tokenId, expiresAt } = context.caller;
      const cursor = new LogCursor(request.headers.get('last-event-id') ?? '');
      const found = await readableHeldJob(context, context.params.id);
      const [{ job }, record] = [found, heldJobRecord(found)];
      if (isFinal(job.status)) return endedStream(context, job, record, cursor);
      const state = statusOf(record);
      const replay = await longReplay(context, job, state, cursor);
      const { webSocket } = await coordinator.openSocket({ kind: 'viewer', jobId: job.id, tokenId, expiresAt });
      const feed = new Feed(webSocket as WebSocket);
      const flush = () => flushedJob(context);
      const events = follow({ db, job, state, isReplayed: Boolean(replay), cursor, feed, flush });
      return eventStreamResponse(events, () => feed.close(), replay);
    },
  ),
];

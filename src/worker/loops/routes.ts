// A session's loop involves no job and no timer, so these write to D1 without the coordinator.
import { z } from 'zod';
import { quoted } from '../../protocol/fields.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { afterIteration, NEW_LOOP, newSecret } from '../../protocol/loop.ts';
import { problem } from '../../protocol/problem.ts';
import { LoopRequest, RoundReport, SessionLoop } from '../../protocol/session-loop.ts';
import { DEFAULT_MAX_ITERATIONS } from '../../protocol/work.ts';
import type { Database } from '../db/database.ts';
import { route } from '../http/route.ts';
import { iso } from '../time.ts';
import type { LoopRow } from './schema.ts';
import { latestLoops, loopOf, markCancelled, replaceLoop, saveIteration } from './store.ts';

const ALL = ['/api/loops'] as const;
const ONE = ['/api/loops/{sessionId}'] as const;
const roles = ['admin', 'client'] as const;
const KEPT_MS = 30 * 86_400_000;

const loopRecord = ({ recent: _, fingerprint: __, createdAt, updatedAt, ...loop }: LoopRow): SessionLoop => ({
  ...loop,
  createdAt: iso(createdAt),
  updatedAt: iso(updatedAt),
});

async function findLoop(db: Database, sessionId: string): Promise<LoopRow> {
  const loop = await loopOf(db, sessionId);
  if (loop) return loop;
  throw problem('not_found', `The session ${quoted(sessionId)} has no loop. See the loops with: bifrost loop list`);
}

async function start(db: Database, { maxIterations = DEFAULT_MAX_ITERATIONS, ...request }: LoopRequest) {
  const now = Date.now();
  const times = { createdAt: now, updatedAt: now };
  const loop = { ...request, ...NEW_LOOP, ...times, maxIterations, secret: newSecret(), stopReason: null };
  await replaceLoop(db, loop, now - KEPT_MS);
  return loopRecord(loop);
}

async function endIteration(db: Database, sessionId: string, { round, promised, fingerprint }: RoundReport) {
  const loop = await findLoop(db, sessionId);
  const now = Date.now();
  const changed = fingerprint !== loop.fingerprint;
  const next = afterIteration(loop, { ms: now - loop.updatedAt, changed, promised }, loop.maxIterations);
  if (next.iterations === round) await saveIteration(db, loop, round, { ...next, fingerprint, updatedAt: now });
  return loopRecord(await findLoop(db, sessionId));
}

export const loopRoutes = [
  route(
    {
      method: 'get',
      paths: ALL,
      summary: 'The latest loops of Claude Code sessions',
      roles,
      result: z.object({ loops: z.array(SessionLoop) }),
    },
    async ({ db }) => ({ loops: (await latestLoops(db, LIMITS.pageDefault)).map(loopRecord) }),
  ),

  route(
    {
      method: 'post',
      paths: ALL,
      summary: "Start a session's loop, in place of any that it had",
      roles,
      body: LoopRequest,
      statuses: [201],
      result: SessionLoop,
    },
    ({ db, body }) => start(db, body),
  ),

  route(
    { method: 'get', paths: ONE, summary: "A session's loop", roles, result: SessionLoop },
    async ({ db, params }) => loopRecord(await findLoop(db, params.sessionId)),
  ),

  route(
    {
      method: 'post',
      paths: ['/api/loops/{sessionId}/rounds'],
      summary: 'Report the end of an iteration, and learn whether the loop goes on',
      roles,
      body: RoundReport,
      result: SessionLoop,
    },
    ({ db, params, body }) => endIteration(db, params.sessionId, body),
  ),

  route(
    { method: 'delete', paths: ONE, summary: "Cancel a session's loop", roles, result: SessionLoop },
    async ({ db, params }) => {
      await markCancelled(db, await findLoop(db, params.sessionId), Date.now());
      return loopRecord(await findLoop(db, params.sessionId));
    },
  ),
];

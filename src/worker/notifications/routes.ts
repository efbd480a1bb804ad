import { z } from 'zod';
import { NewTarget, Target, TargetChange, TargetRequest, TestResult } from '../../protocol/notification.ts';
import type { Database } from '../db/database.ts';
import { route } from '../http/route.ts';
import { findNamed } from '../names.ts';
import { iso } from '../time.ts';
import { changeTarget, createTarget, removeTarget, TARGET } from './commands.ts';
import { post } from './post.ts';
import { newWebhookId } from './signature.ts';
import { allTargets, type TargetWithBacklog, targetsWithBacklog } from './store.ts';
import { testNews } from './wording.ts';

const ALL = ['/api/notifications'] as const;
const ONE = ['/api/notifications/{id}'] as const;
const roles = ['admin'] as const;

function targetRecord({ target, frontAt, backlog }: TargetWithBacklog): Target {
  const { id, name, url, format, events, waitUntil, lastDeliveredAt, lastError, createdAt } = target;
  return {
    ...{ id, name, origin: new URL(url).origin, format, events, hasToken: target.token !== null, backlog },
    nextAttemptAt: frontAt === null ? null : iso(Math.max(frontAt, waitUntil, Date.now())),
    lastDeliveredAt: lastDeliveredAt === null ? null : iso(lastDeliveredAt),
    lastError,
    createdAt: iso(createdAt),
  };
}

const list = async (db: Database): Promise<Target[]> => (await targetsWithBacklog(db)).map(targetRecord);

const read = async (db: Database, idOrName: string): Promise<Target> => findNamed(TARGET, await list(db), idOrName);

export const notificationRoutes = [
  route(
    {
      method: 'get',
      paths: ALL,
      summary: 'List notification targets',
      roles,
      result: z.object({ targets: z.array(Target) }),
    },
    async ({ db }) => ({ targets: await list(db) }),
  ),

  route(
    {
      method: 'post',
      paths: ALL,
      summary: 'Add a notification target',
      roles,
      body: TargetRequest,
      statuses: [201],
      result: NewTarget,
    },
    async ({ db, coordinator, body, request }) => {
      const { id, secret } = await coordinator.run(createTarget, body, new URL(request.url).origin);
      return { ...(await read(db, id)), secret };
    },
  ),

  route(
    {
      method: 'patch',
      paths: ONE,
      summary: 'Change a target, and try its backlog again',
      roles,
      body: TargetChange,
      result: Target,
    },
    async ({ db, coordinator, params, body }) => {
      const { id } = await read(db, params.id);
      await coordinator.run(changeTarget, id, body);
      return read(db, id);
    },
  ),

  route(
    { method: 'delete', paths: ONE, summary: 'Remove a target and its backlog', roles, result: Target },
    async ({ db, coordinator, params }) => {
      const target = await read(db, params.id);
      await coordinator.run(removeTarget, target.id);
      return target;
    },
  ),

  route(
    {
      method: 'post',
      paths: ['/api/notifications/{id}/test'],
      summary: 'Send a test message to a target',
      roles,
      result: TestResult,
    },
    async ({ db, coordinator, params }) => {
      const target = findNamed(TARGET, await allTargets(db), params.id);
      const failure = await post(target, newWebhookId(), { ...testNews(target.name), timestamp: iso(Date.now()) });
      if (!failure) await coordinator.run(changeTarget, target.id, {});
      return { delivered: !failure, error: failure?.error ?? null };
    },
  ),
];

// Where notifications go. There are few targets, so the coordinator keeps them all once it has needed them.
import {
  MAX_TARGETS,
  NOTIFICATION_EVENTS,
  type TargetChange,
  type TargetRequest,
} from '../../protocol/notification.ts';
import type { Turn } from '../engine/cycle.ts';
import type { Memory } from '../engine/memory.ts';
import { findNamed, requireRoomFor } from '../names.ts';
import { randomHex } from '../secrets.ts';
import { formatSuggestedBy } from './forms.ts';
import type { TargetRow } from './schema.ts';
import { newSigningSecret } from './signature.ts';
import { allTargets, deleteTarget, recallSetAside, saveTargets } from './store.ts';

/** They last as long as the rest of the coordinator's memory, and are thrown away with it. */
const remembered = new WeakMap<Memory, Promise<Map<string, TargetRow>>>();

export function targetsOf({ memory, db }: Turn): Promise<Map<string, TargetRow>> {
  const targets = remembered.get(memory) ?? allTargets(db).then((rows) => new Map(rows.map((row) => [row.id, row])));
  remembered.set(memory, targets);
  return targets;
}

export function keepTargets(turn: Turn, targets: Map<string, TargetRow>, changed: TargetRow[]): void {
  for (const target of changed) targets.set(target.id, target);
  turn.write(...saveTargets(turn.db, changed));
}

function admit(turn: Turn, targets: Map<string, TargetRow>, target: TargetRow): void {
  requireRoomFor('target', target, [...targets.values()], MAX_TARGETS);
  const events = NOTIFICATION_EVENTS.filter((event) => target.events.includes(event));
  keepTargets(turn, targets, [{ ...target, events, token: target.token || null }]);
  turn.topics.add('notifications');
}

export async function createTarget(turn: Turn, request: TargetRequest, planeOrigin: string) {
  const targets = await targetsOf(turn);
  const { name, url, token = null, format = formatSuggestedBy(url), events = [...NOTIFICATION_EVENTS] } = request;
  const made = { id: randomHex(6), secret: newSigningSecret() };
  const fresh = { revision: 0, busyUntil: 0, failures: 0, waitUntil: 0, lastDeliveredAt: null, lastError: null };
  admit(turn, targets, { ...made, ...fresh, name, url, token, format, events, planeOrigin, createdAt: turn.now });
  return made;
}

/** Any change, even an empty one, ends the target's waits. */
export async function changeTarget(turn: Turn, id: string, change: TargetChange): Promise<void> {
  const targets = await targetsOf(turn);
  const before = findNamed('target', [...targets.values()], id);
  const { url = before.url } = change;
  // The token and the format were for the old receiver.
  const moved = new URL(url).origin !== new URL(before.url).origin && { token: null, format: formatSuggestedBy(url) };
  const afresh = { revision: before.revision + 1, failures: 0, waitUntil: 0, lastError: null };
  admit(turn, targets, { ...before, ...moved, ...change, ...afresh });
  turn.write(recallSetAside(turn.db, id));
  turn.dueBy('outbox', turn.now);
}

export async function removeTarget(turn: Turn, id: string): Promise<void> {
  (await targetsOf(turn)).delete(id);
  turn.write(...deleteTarget(turn.db, id));
  turn.topics.add('notifications');
}

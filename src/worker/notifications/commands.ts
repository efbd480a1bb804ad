// Where notifications go. There are few targets, so the coordinator keeps them all once it has needed them.
import {
  MAX_TARGETS,
  NOTIFICATION_EVENTS,
  type TargetChange,
  type TargetRequest,
} from '../../protocol/notification.ts';
import type { Cycle } from '../engine/cycle.ts';
import { liveState } from '../engine/memory.ts';
import { findNamed, type NamedKind, requireRoomFor } from '../names.ts';
import { randomHex } from '../secrets.ts';
import { topicsOf } from '../streams/topics.ts';
import { formatSuggestedBy } from './forms.ts';
import type { TargetRow } from './schema.ts';
import { newSigningSecret } from './signature.ts';
import { allTargets, deleteTarget, outboxTimer, recallSetAside, saveTargets } from './store.ts';

export const TARGET: NamedKind = { noun: 'target', listedBy: 'bifrost notify list', most: MAX_TARGETS };

export const targetsInMemory = liveState(
  () => [],
  (): { read?: Promise<Map<string, TargetRow>> } => ({}),
);

export function targetsOf({ memory, db }: Cycle): Promise<Map<string, TargetRow>> {
  const targets = memory.of(targetsInMemory);
  targets.read ??= allTargets(db).then((rows) => new Map(rows.map((row) => [row.id, row])));
  return targets.read;
}

export function keepTargets(cycle: Cycle, targets: Map<string, TargetRow>, changed: TargetRow[]): void {
  for (const target of changed) targets.set(target.id, target);
  cycle.write(...saveTargets(cycle.db, changed));
}

function admit(cycle: Cycle, targets: Map<string, TargetRow>, target: TargetRow): void {
  requireRoomFor(TARGET, target, [...targets.values()]);
  const events = NOTIFICATION_EVENTS.filter((event) => target.events.includes(event));
  keepTargets(cycle, targets, [{ ...target, events, token: target.token || null }]);
  topicsOf(cycle).add('notifications');
}

export async function createTarget(cycle: Cycle, request: TargetRequest, planeOrigin: string) {
  const targets = await targetsOf(cycle);
  const { name, url, token = null, format = formatSuggestedBy(url), events = [...NOTIFICATION_EVENTS] } = request;
  const made = { id: randomHex(6), secret: newSigningSecret() };
  const fresh = { revision: 0, busyUntil: 0, failures: 0, waitUntil: 0, lastDeliveredAt: null, lastError: null };
  admit(cycle, targets, { ...made, ...fresh, name, url, token, format, events, planeOrigin, createdAt: cycle.now });
  return made;
}

/** Any change, even an empty one, ends the target's waits. */
export async function changeTarget(cycle: Cycle, id: string, { sameReceiver, ...change }: TargetChange): Promise<void> {
  const targets = await targetsOf(cycle);
  const before = findNamed(TARGET, [...targets.values()], id);
  const { url = before.url } = change;
  // The token and the format were for the old receiver.
  const moved = !sameReceiver &&
    new URL(url).origin !== new URL(before.url).origin && { token: null, format: formatSuggestedBy(url) };
  const afresh = { revision: before.revision + 1, failures: 0, waitUntil: 0, lastError: null };
  admit(cycle, targets, { ...before, ...moved, ...change, ...afresh });
  cycle.write(recallSetAside(cycle.db, id));
  outboxTimer.dueBy(cycle, cycle.now);
}

export async function removeTarget(cycle: Cycle, id: string): Promise<void> {
  (await targetsOf(cycle)).delete(id);
  cycle.write(...deleteTarget(cycle.db, id));
  topicsOf(cycle).add('notifications');
}

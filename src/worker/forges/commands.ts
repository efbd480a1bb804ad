import { DEFAULT_LABEL, FORGE_LIMITS, type ForgeRequest } from '../../protocol/forge.ts';
import { problem } from '../../protocol/problem.ts';
import { shortId } from '../../protocol/text.ts';
import { changesOf } from '../changes/book.ts';
import { notePull, TO_PUSH, wantPullRequest } from '../changes/pull-request.ts';
import { called } from '../changes/rules.ts';
import { reopen } from '../changes/transitions.ts';
import type { Cycle } from '../engine/cycle.ts';
import { fleetOf } from '../fleet/book.ts';
import { backendsIn, requireKnownBackends } from '../fleet/known-backends.ts';
import { randomHex } from '../secrets.ts';
import { topicsOf } from '../streams/topics.ts';
import { forgeOfRemote, forgesOf, keepForge, visitSoon } from './book.ts';
import { placeStrays } from './duties.ts';
import type { ForgeRow } from './schema.ts';
import { changesOn, deleteForge } from './store.ts';
import { noForge } from './wording.ts';

/** What the forge has said when the token was tried. */
export type TriedForge = Pick<ForgeRequest, 'label' | 'job'> &
  Pick<
    ForgeRow,
    'id' | 'kind' | 'url' | 'repo' | 'token' | 'account' | 'remotes' | 'defaultBranch' | 'planeOrigin' | 'addedAt'
  >;

export async function addForge(cycle: Cycle, { label, job, addedAt, ...tried }: TriedForge): Promise<ForgeRow> {
  const forges = await forgesOf(cycle);
  requireKnownBackends(cycle, backendsIn(job?.payload ?? {}, 'job.payload'));
  if (!forges.has(tried.id) && forges.size >= FORGE_LIMITS.forges) {
    const detail = `A plane can have ${FORGE_LIMITS.forges} forges. Remove one first. See them with: bifrost forge list`;
    throw problem('conflict', detail);
  }
  const healthy = { dueAt: cycle.now, error: null, errorKind: null, errorSince: null };
  const forge = forges.get(tried.id) ?? {
    ...{ ...tried, ...healthy, label: DEFAULT_LABEL, job: {}, webhookSecret: randomHex(24), createdAt: cycle.now },
    ...{ addedAt, reading: { since: addedAt, seen: {}, sweptLabel: null, memo: {} } },
  };
  forges.set(forge.id, forge);
  keepForge(cycle, forge, { ...tried, ...healthy, label: label ?? forge.label, job: job ?? forge.job });
  topicsOf(cycle).add('forges').add('inbox');
  await placeStrays(cycle);
  return forge;
}

export async function removeForge(cycle: Cycle, id: string): Promise<void> {
  const book = changesOf(cycle);
  const [forges, changes] = await Promise.all([forgesOf(cycle), changesOn(cycle.db, id)]);
  forges.delete(id);
  cycle.write(deleteForge(cycle.db, id));
  for (const change of changes.map(book.adopt)) {
    if (change.state === 'landing') reopen(cycle, change, 'Its forge was removed before it had landed.');
    book.change(change, { pull: null, forgeId: null });
  }
  topicsOf(cycle).add('forges').add('inbox');
}

/** A webhook says only that there is news. What that is, the forge is asked. */
export async function hearOfNews(cycle: Cycle, id: string): Promise<void> {
  visitSoon(cycle, (await forgesOf(cycle)).get(id));
}

export async function askForPullRequest(cycle: Cycle, id: string): Promise<void> {
  const [forges, change] = await Promise.all([forgesOf(cycle), changesOf(cycle).find(id)]);
  const { state, pull, remote, runnerName } = change;
  const isTooOld = fleetOf(cycle).named(runnerName)?.profile.capabilities?.includes('forges') === false;
  const reason =
    (state === 'landed' && 'It has landed already.') ||
    (state === 'discarded' && `It was discarded. To bring it back, run: bifrost restore ${shortId(id)}`) ||
    (state === 'landing' && !pull && `It is landing. To stop that, run: bifrost cancel ${shortId(id)}`) ||
    (remote && !change.forgeId && !forgeOfRemote(forges, remote) && noForge(remote)) ||
    (forges.size === 0 && 'No forge is connected. An admin can do that: bifrost forge add URL') ||
    (isTooOld && `Its branch is on ${runnerName}, whose Bifrost is too old to push it. Upgrade it there.`);
  if (reason) throw problem('conflict', `Change ${called(change)}: ${reason}`);
  changesOf(cycle).annotate(change, { error: null, errorKind: null });
  notePull(cycle, change, { ...TO_PUSH, fault: null, asks: (pull?.asks ?? 0) + 1 });
  await wantPullRequest(cycle, change);
}

// Keeps one change and its pull request in step, in both directions.
import { isFinal } from '../../protocol/job-status.ts';
import { shortId } from '../../protocol/text.ts';
import { changesOf } from '../changes/book.ts';
import { notePull, TO_PUSH } from '../changes/pull-request.ts';
import { isClosed } from '../changes/rules.ts';
import type { ChangeRow } from '../changes/schema.ts';
import { changesWithIds } from '../changes/store.ts';
import { close, failToLand, reopen } from '../changes/transitions.ts';
import type { Cycle } from '../engine/cycle.ts';
import { jobsOf } from '../jobs/book.ts';
import { cancel } from '../jobs/transitions.ts';
import { notify } from '../notifications/outbox.ts';
import { newsText } from '../notifications/wording.ts';
import { ACCESS } from './api/connect.ts';
import type { Pull } from './api/forge-api.ts';
import { ForgeError } from './api/http.ts';
import { visitSoon } from './book.ts';
import { giveFeedback } from './feedback.ts';
import { FollowedPull, tendedIn } from './followed-pull.ts';
import { merge } from './merging.ts';
import { alignBase, alignDescription, openingFault, openPull } from './opening.ts';
import { verdictOf } from './rules.ts';
import type { PullRow } from './schema.ts';
import { Overtaken, type Visit } from './visit.ts';

/** Gitea's test for a conflict has ended by then. */
const DOUBT_MS = 8000;

async function followForge(cycle: Cycle, change: ChangeRow, pull: Pull): Promise<void> {
  const active = await jobsOf(cycle).findAll(change.activeJobIds);
  const shown = change.pull?.shown;
  notePull(cycle, change, { shown: shown && { ...shown, state: pull.state, needsPerson: null }, fault: null });
  if (pull.state === 'open') {
    if (change.state !== 'discarded') return;
    reopen(cycle, change, 'Its pull request was reopened.');
    return changesOf(cycle).change(change, { isUnsettled: true });
  }
  for (const job of active.values()) {
    if (job.errand && !isFinal(job.status)) cancel(cycle, job, `Its pull request was ${pull.state}.`);
  }
  const fields = { isUnsettled: true, note: `Its pull request was ${pull.state}.` };
  if (pull.state === 'closed') return isClosed(change) ? undefined : close(cycle, change, 'discarded', fields);
  if (change.state === 'landed') return;
  close(cycle, change, 'landed', { ...fields, target: pull.base, landedCommit: pull.mergeCommit ?? pull.head });
}

/** The side that has changed since the last look decides. Tells whether it was open and still is. */
async function alignState(followed: FollowedPull, pull: Pull): Promise<boolean> {
  const { notes, visit } = followed;
  const isOwnDoing = pull.state === notes.intent;
  notes.intent = undefined;
  if (isOwnDoing) await followed.show({ state: pull.state });
  const { change } = followed;
  if (pull.state !== change.pull?.shown?.state) {
    await followed.commit((cycle, current) => followForge(cycle, current, pull));
    return false;
  }
  // A change whose branch was merely deleted on its runner's machine is discarded by nobody.
  const closes = pull.state === 'open' && change.state === 'discarded' && change.by !== null;
  const reopens = pull.state === 'closed' && !isClosed(change) && followed.isAtRest;
  if (closes || reopens) {
    const state = closes ? 'closed' : 'open';
    notes.intent = state;
    await followed.commit();
    await visit.api.editPull(pull.number, { state });
    notes.intent = undefined;
    await followed.show({ state });
  }
  return pull.state === 'open' && !isClosed(change);
}

/** Gives the pull request with Gitea's doubt decided, as far as time has done so. */
function noteHead({ notes, visit }: FollowedPull, pull: Pull): Pull {
  const now = Date.now();
  if (notes.head !== pull.head) Object.assign(notes, { head: pull.head, headAt: now, doubtAt: undefined });
  // Each merge into its base has Gitea begin its test anew.
  if (visit.movedBases.has(pull.base)) notes.doubtAt = undefined;
  notes.doubtAt = pull.mergeability === 'doubtful' ? (notes.doubtAt ?? now) : undefined;
  if (notes.doubtAt === undefined) return pull;
  return { ...pull, mergeability: now - notes.doubtAt >= DOUBT_MS ? 'conflict' : 'unknown' };
}

/** Asked once for each pair of commits, since the forge may only be late in showing a push. */
async function takeInPushes(followed: FollowedPull, { head }: Pull): Promise<void> {
  const pushed = followed.change.pull?.pushed;
  const pair = `${head} ${pushed}`;
  if (head === pushed || followed.notes.caughtUp === pair || !followed.isAtRest) return;
  followed.notes.caughtUp = pair;
  await followed.commit((cycle, change) => notePull(cycle, change, TO_PUSH));
}

async function follow(followed: FollowedPull): Promise<void> {
  const { visit, memo, number } = followed;
  const pull = noteHead(followed, await visit.api.pull(number, memo));
  if (!(await alignState(followed, pull))) return;
  const checks = await visit.api.checks(pull.head, memo);
  await followed.show({ checks: verdictOf(checks) });
  if (await alignBase(followed, pull)) return visit.commit(visitSoon);
  await takeInPushes(followed, pull);
  if (followed.isAtRest) await alignDescription(followed);
  await giveFeedback(followed, pull, checks);
  if (followed.change.state === 'landing' && followed.isAtRest && (await merge(followed, pull))) {
    await alignState(followed, await visit.api.pull(number, memo));
  }
}

export function notePullFault(cycle: Cycle, change: ChangeRow, fault: string): void {
  if (change.state === 'landing') failToLand(cycle, change, 'blocked', fault);
  else if (!change.pull?.fault) {
    const text = newsText(`The pull request of ${shortId(change.id)} is stuck: ${change.title}`, fault);
    notify(cycle, { type: 'failed', data: { text, item: change.id } });
  }
  notePull(cycle, change, { fault });
}

async function noteFault(visit: Visit, change: ChangeRow, fault: string): Promise<void> {
  if (change.pull?.fault === fault && change.state !== 'landing') return;
  await visit.commit(async (cycle) => {
    const current = await changesOf(cycle).find(change.id);
    notePullFault(cycle, current, fault);
    tendedIn(cycle).add(current);
  });
}

export async function tendPull(visit: Visit, change: ChangeRow, row: PullRow | null): Promise<void> {
  const { url, kind } = visit.forge;
  const { stackedOn, pull } = change;
  const parents = stackedOn.length > 0 ? await visit.read((db) => changesWithIds(db, stackedOn)) : [];
  const fault = openingFault(change, parents) ?? (!pull?.shown && pull?.pushError);
  if (fault) return noteFault(visit, change, fault);
  try {
    const open = pull?.shown && row ? { change, row } : await openPull(visit, change, parents, row);
    if (!open) return;
    if ('fault' in open) return await noteFault(visit, change, open.fault);
    const followed = new FollowedPull(visit, open.change, parents, open.row);
    await follow(followed);
    await followed.finish();
  } catch (error) {
    // Whatever has overtaken it has asked for another visit.
    if (error instanceof Overtaken) return;
    if (!(error instanceof ForgeError) || error.isGeneral) throw error;
    const fix =
      error.status === 403 ? ACCESS[kind] : `Check that it has the branches ${change.branch} and ${change.target}.`;
    await noteFault(
      visit,
      change,
      `${url} answered ${error.message}. ${error.status < 500 ? `${fix} ` : ''}Bifrost keeps trying.`,
    );
  }
}

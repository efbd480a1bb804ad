// Only a runner can see git, so it is given the list of its changes, and tells what has become of them.

import type { Sighting, WatchedChange } from '../../protocol/change-exchange.ts';
import type { Exchange } from '../../protocol/exchange.ts';
import type { Cycle } from '../engine/cycle.ts';
import type { ExchangeShare } from '../engine/feature.ts';
import { changesOf } from './book.ts';
import { notePull, TO_PUSH } from './pull-request.ts';
import { isClosed } from './rules.ts';
import type { ChangeRow } from './schema.ts';
import { watchedBy } from './store.ts';
import { close } from './transitions.ts';

const isBusy = ({ state, pull, activeJobIds }: ChangeRow): boolean =>
  (state === 'landing' && !pull) || activeJobIds.length > 0;

const watched = (change: ChangeRow): WatchedChange => {
  const { id, state, isUnsettled, branch, commit, repository, target, stackedOn, conflictsWith, conflictsWithTarget } =
    change;
  const { cwd, project, repo, base } = change.asked;
  return {
    ...{ id, state, isUnsettled, branch, commit, repository, target, stackedOn, conflictsWith, conflictsWithTarget },
    ...{ cwd, project, repo, base, landedCommit: change.landedCommit, isBusy: isBusy(change) },
    ...{ remote: change.remote, push: change.pull?.isToPush && !isClosed(change) },
  };
};

/** Those of `ids` that do not build on the change themselves. Two that each waited for the other could never land. */
function possibleParents(cycle: Cycle, change: ChangeRow, ids: string[] = []): string[] {
  return ids.filter((id) => {
    const beneath = new Set([id]);
    for (const each of beneath) for (const parent of changesOf(cycle).known(each)?.stackedOn ?? []) beneath.add(parent);
    return !beneath.has(change.id);
  });
}

function accept(cycle: Cycle, change: ChangeRow, sighting: Sighting): void {
  const book = changesOf(cycle);
  const { settled, note = null, moved, mergedAt, isDeleted } = sighting;
  if (change.isUnsettled && settled === (isClosed(change) ? change.state : 'open')) {
    book.change(change, { isUnsettled: false, note: [change.note, note].filter(Boolean).join('\n') || null });
  }
  if (isClosed(change) || change.isUnsettled) return;

  const facts = {
    repository: sighting.repository ?? change.repository,
    remote: sighting.remote ?? change.remote,
    target: change.target ?? sighting.target ?? null,
    stackedOn: [...new Set([...change.stackedOn, ...possibleParents(cycle, change, sighting.stackedOn)])],
    conflictsWith: sighting.conflictsWith ?? change.conflictsWith,
    conflictsWithTarget: sighting.conflictsWithTarget ?? change.conflictsWithTarget,
  };
  const isNews = Object.entries(facts).some(
    ([field, value]) => String(value) !== String(change[field as keyof ChangeRow]),
  );
  if (facts.remote !== change.remote && !change.pull?.shown) notePull(cycle, change, { ...TO_PUSH, pushed: null });
  if (isNews) book.change(change, facts);
  if (isBusy(change)) return;
  const { pushed, pushError = null } = sighting;
  if (pushed || pushError)
    notePull(cycle, change, { isToPush: false, pushError, ...(pushed && { pushed: pushed.commit }) });

  if (mergedAt) close(cycle, change, 'landed', { landedCommit: mergedAt, note: 'It was merged outside Bifrost.' });
  else if (isDeleted) close(cycle, change, 'discarded', { note: note ?? 'Its branch was deleted outside Bifrost.' });
  else if (moved) {
    const { commit, diffstat, patch, hasSameFiles = false } = moved;
    book.change(change, {
      commit,
      diffstat,
      verified: change.verified && hasSameFiles,
      error: null,
      errorKind: null,
      note: hasSameFiles ? change.note : 'Its branch has been changed by hand.',
    });
    if (commit !== change.pull?.pushed) notePull(cycle, change, TO_PUSH);
    book.patches.set(change.id, { changeId: change.id, commit, text: patch });
  }
}

export async function exchangeChanges(
  cycle: Cycle,
  { runner, changes: statement }: Exchange,
): Promise<ExchangeShare | undefined> {
  if (!statement) return undefined;
  const book = changesOf(cycle);
  const revision = book.storedRevision(runner);
  const rows = statement.revision === revision ? undefined : await watchedBy(cycle.db, runner);
  await book.read(statement.sightings.flatMap(({ id, stackedOn = [] }) => [id, ...stackedOn]));
  return {
    accept() {
      for (const sighting of statement.sightings) {
        const change = book.known(sighting.id);
        if (change?.runnerName === runner && change.commit === sighting.knownCommit) accept(cycle, change, sighting);
      }
    },
    // What this cycle has changed is shown too, so that the runner does not act on a state that is over.
    orders: () => ({ changes: rows && { revision, changes: rows.map((row) => watched(book.known(row.id) ?? row)) } }),
  };
}

// The merge queue: one for each runner, repository and target. All that wait in one go into a single landing, a job.

import { inBatches } from '../../protocol/batches.ts';
import { CHANGE_LIMITS } from '../../protocol/change.ts';
import type { Landing, LandingEntry } from '../../protocol/change-exchange.ts';
import { placeOf } from '../../protocol/change-exchange.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { counted, cutEnd, jsonBytes, shortId } from '../../protocol/text.ts';
import type { Cycle } from '../engine/cycle.ts';
import type { Duty } from '../engine/duty.ts';
import { createJob } from '../jobs/submit.ts';
import { changesOf } from './book.ts';
import { inLandingOrder, stackFault, targetOf } from './rules.ts';
import type { ChangeRow } from './schema.ts';
import { unlandedOn } from './store.ts';
import { advance, failToLand } from './transitions.ts';

/** Requests that keep coming can put a landing off for this long. */
const LONGEST_GATHERING_MS = 5000;
const BATCH_BYTES = 500_000;
/** A crash loses a landing nothing, so it outlasts many. */
const ATTEMPTS = 20;
const FIRST_IN_LINE = 1_000_000;

const queueKey = (change: ChangeRow): string =>
  JSON.stringify([change.runnerName, change.repository ?? placeOf(change.asked), targetOf(change)]);

/** The next batch of each queue that has no landing under way. A change waits for a parent that lands apart from it. */
function nextBatches(cycle: Cycle): { batch: ChangeRow[]; at: number }[] {
  const book = changesOf(cycle);
  // A change that has a pull request is merged by its forge.
  const local = book.landing.filter(({ pull }) => !pull);
  return [...Map.groupBy(local, queueKey).values()].flatMap((queue) => {
    if (queue.some(({ request }) => request?.step === 'landing')) return [];
    const ready = new Map<string, ChangeRow>();
    for (const change of inLandingOrder(queue)) {
      const hasParents = change.stackedOn.every((id) => ready.has(id) || book.known(id)?.state !== 'landing');
      // A batch's checks run all of its code, so they must all have the same sandbox.
      const [first = change] = ready.values();
      const isAlike = JSON.stringify(first.asked.sandbox) === JSON.stringify(change.asked.sandbox);
      if (change.request?.step === 'waiting' && hasParents && isAlike) ready.set(change.id, change);
    }
    const times = [...ready.values()].map(({ request }) => request?.notBefore ?? 0);
    const at = Math.min(Math.max(...times), Math.min(...times) + LONGEST_GATHERING_MS);
    return ready.size > 0 ? { batch: [...ready.values()].slice(0, CHANGE_LIMITS.landedAtOnce), at } : [];
  });
}

function entryOf(change: ChangeRow, parents: ChangeRow[]): LandingEntry {
  const {
    id,
    title,
    branch,
    commit,
    request,
    asked: { check, rounds: _, sandbox: _sandbox, ...asked },
  } = change;
  return {
    ...{ ...asked, id, title, branch, commit },
    method: request?.method ?? 'merge',
    push: request?.push ?? false,
    checks: [...(check ? [check] : []), ...(request?.failedChecks ?? [])],
    parents: parents.map((parent) => ({ id: parent.id, commit: parent.commit })),
  };
}

/** `stored` are the runner's changes that D1 shows as not landed. */
function startLanding(cycle: Cycle, waiting: ChangeRow[], stored: Landing['unlanded']): void {
  const book = changesOf(cycle);
  const all = waiting.flatMap((change) => {
    const parents = book.parentsOf(change);
    const fault = stackFault(change, parents);
    if (fault) failToLand(cycle, change, 'blocked', fault);
    return fault ? [] : { change, entry: entryOf(change, parents) };
  });
  const [batch = []] = inBatches(all, BATCH_BYTES, ({ entry }) => jsonBytes(entry));
  const first = batch[0]?.change;
  if (!first) return;

  const entries = batch.map(({ entry }) => entry);
  const inBatch = new Set(entries.map(({ id }) => id));
  const unlanded = stored.filter(({ id }) => !inBatch.has(id) && book.known(id)?.state !== 'landed');
  const target = targetOf(first);
  const what = entries.length === 1 ? first.title : counted(entries.length, 'change');
  const job = createJob(cycle, {
    type: 'workflow',
    title: cutEnd(`Land${target ? ` on ${target}` : ''}: ${what}`, LIMITS.titleChars),
    // As a shell comment it does nothing, should an earlier release ever take it for a command.
    payload: {
      backend: 'shell',
      ...placeOf(first.asked),
      ...(entries.some(({ checks, setup }) => checks.length > 0 || setup) && { sandbox: first.asked.sandbox }),
      prompt: `# Land ${entries.map(({ id }) => shortId(id)).join(' ')}`,
    },
    ...{ runner: first.runnerName, priority: FIRST_IN_LINE, maxAttempts: ATTEMPTS },
    createdBy: first.by,
    errand: { landing: { target, entries, unlanded } },
  });
  for (const { change } of batch) {
    advance(cycle, change, { step: 'landing' });
    book.annotate(change, { landingJobId: job.id });
  }
}

export const startLandings: Duty = {
  name: 'start landings',
  phase: 'consequences',
  async perform(cycle) {
    const due = nextBatches(cycle).flatMap(({ batch, at }) => (at <= cycle.now ? [batch] : []));
    await changesOf(cycle).read(due.flat().flatMap(({ stackedOn }) => stackedOn));
    // A query for each queue could be more than D1 allows.
    for (const [runner, batches] of Map.groupBy(due, ([first]) => first?.runnerName ?? '')) {
      const stored = await unlandedOn(cycle.db, runner);
      for (const batch of batches) startLanding(cycle, batch, stored);
    }
    return due.length > 0;
  },
  nextAt: (cycle) => Math.min(...nextBatches(cycle).map(({ at }) => at)),
};

import { changesOf } from '../changes/book.ts';
import { notePull } from '../changes/pull-request.ts';
import type { ChangeRow } from '../changes/schema.ts';
import type { Cycle } from '../engine/cycle.ts';
import type { Duty } from '../engine/duty.ts';
import type { Loop } from '../engine/loop.ts';
import { asProblem } from '../failure.ts';
import { jobsOf } from '../jobs/book.ts';
import { Allowance } from './allowance.ts';
import { forgeOfRemote, forgesOf, GATHERING_MS, keepForge, visitSoon } from './book.ts';
import { tendedIn } from './followed-pull.ts';
import { notePullFault } from './pull-request.ts';
import { issueOf } from './rules.ts';
import { changesOn, forgeTimer, handIssuesOn } from './store.ts';
import { Tour } from './tour.ts';
import { Visit } from './visit.ts';
import { noForge } from './wording.ts';

/** Visits outlast the coordinator's memory, but not the coordinator. */
const underWay = new WeakMap<Loop, { allowance: Allowance; forgeIds: Set<string> }>();

export const visitForges = forgeTimer.duty('ask forges for news', async (cycle) => {
  const { loop, now } = cycle;
  const visits = underWay.get(loop) ?? { allowance: new Allowance(loop), forgeIds: new Set() };
  underWay.set(loop, visits);
  const forges = [...(await forgesOf(cycle)).values()];
  const intervalMs = cycle.variables.BIFROST_FORGE_SECONDS * 1000;
  // All are due at the same times, so that they share an alarm.
  const dueAt = Math.ceil((Math.floor(now / intervalMs) + 1) * intervalMs);
  cycle.afterCommit(() => visits.allowance.renew());
  for (const forge of forges.filter((each) => each.dueAt <= now && !visits.forgeIds.has(each.id))) {
    keepForge(cycle, forge, { dueAt });
    cycle.afterCommit(() => {
      visits.forgeIds.add(forge.id);
      new Tour(new Visit(loop, visits.allowance, { ...forge }))
        .run()
        .catch(asProblem)
        .finally(() => visits.forgeIds.delete(forge.id));
    });
  }
  const times = forges.map((forge) => (forge.dueAt > now ? forge.dueAt : now + GATHERING_MS));
  return times.length > 0 ? Math.min(...times) : null;
});

/** Gives each change that wants a pull request its forge, and has the forge hear of what has happened to it. */
export async function bringToForges(cycle: Cycle, changes: ChangeRow[]): Promise<void> {
  const forges = await forgesOf(cycle);
  for (const change of changes) {
    // Until there is a pull request, its owner may still correct the remote.
    if (!change.pull?.shown && change.remote) {
      const forge = forgeOfRemote(forges, change.remote);
      const forgeId = forge?.id ?? null;
      if (forgeId !== change.forgeId) {
        changesOf(cycle).annotate(change, { forgeId });
        notePull(cycle, change, { fault: null });
      }
      if (!forge) notePullFault(cycle, change, noForge(change.remote));
    }
    if (!change.forgeId && change.pull?.pushError) notePullFault(cycle, change, change.pull.pushError);
    visitSoon(cycle, forges.get(change.forgeId ?? ''));
  }
}

export async function placeStrays(cycle: Cycle): Promise<void> {
  await bringToForges(cycle, (await changesOn(cycle.db, null)).map(changesOf(cycle).adopt));
}

export const noticeNews: Duty = {
  name: 'keep forges in step with jobs and changes',
  phase: 'dispatch',
  async perform(cycle) {
    const changes = changesOf(cycle).changed.filter((change) => change.pull && !tendedIn(cycle).has(change));
    const book = jobsOf(cycle);
    const jobs = [...new Set([...book.moved, ...book.changedIn('question')])].flatMap((job) => {
      const issue = issueOf(job);
      return issue ? { job, ...issue } : [];
    });
    if (changes.length + jobs.length === 0) return false;
    await bringToForges(cycle, changes);
    for (const { forgeId } of jobs) visitSoon(cycle, (await forgesOf(cycle)).get(forgeId));
    const heirs = jobs.filter(({ job }) => job.parentId && job.createdAt === cycle.now);
    cycle.write(
      ...handIssuesOn(
        cycle.db,
        heirs.map(({ job, forgeId, number }) => [forgeId, number, job.parentId ?? '', job.id]),
      ),
    );
    return true;
  },
  async catchUp(cycle) {
    await placeStrays(cycle);
    return false;
  },
};

// Lands a change that has a pull request: the forge merges it, if its branch rules allow.
// A forge has one visit at a time, which takes its pull requests in turn, so no two of Bifrost's merges meet.
import { stackFault } from '../changes/rules.ts';
import type { ChangeRow } from '../changes/schema.ts';
import { failToLand } from '../changes/transitions.ts';
import type { Pull } from './api/forge-api.ts';
import { ForgeError, refusedWith } from './api/http.ts';
import { visitSoon } from './book.ts';
import type { FollowedPull } from './followed-pull.ts';

/** How long a landing waits for checks that have begun, or for the forge to show the last push. */
const PATIENCE_MS = 3_600_000;
/** The waits before a merge is tried again, when its refusal may pass. */
const RETRY_MS = [1000, 2000, 4000, 8000, 16_000, 32_000];

/** Somebody else's merge or push has moved the base, or the forge is still testing. Its rules refuse with a 405 too. */
const mayPass = ({ status, message }: ForgeError): boolean =>
  status === 409 || status === 500 || (status === 405 && /again|already|not mergeable/i.test(message));

/** Tells whether the forge has merged it. If not, the landing has failed, or waits for the next visit. */
export async function merge(followed: FollowedPull, pull: Pull): Promise<boolean> {
  const { change, parents, visit, notes } = followed;
  const { request, commit } = change;
  const { pushError, shown } = change.pull ?? {};
  if (!request || !shown) return false;
  async function fail(kind: ChangeRow['errorKind'], reason: string): Promise<false> {
    await followed.commit((cycle, current) => failToLand(cycle, current, kind, reason));
    return false;
  }

  const fault = stackFault(change, parents) ?? pushError;
  if (fault) return fail('blocked', fault);
  const isPatient = Date.now() - Math.max(request.notBefore, notes.headAt) < PATIENCE_MS;
  if (parents.some(({ state }) => state !== 'landed')) return false;
  if (pull.head !== commit) {
    return !isPatient && fail('blocked', `${pull.url} is at ${pull.head}, and not at the change's commit ${commit}.`);
  }
  if (pull.mergeability === 'conflict') {
    return fail('conflict', shown.needsPerson ?? `It conflicts with ${pull.base}. See ${pull.url}`);
  }
  if (pull.mergeability === 'draft') return fail('blocked', `${pull.url} is a draft. Mark it as ready there.`);
  if (shown.checks === 'failure') {
    return fail(
      'blocked',
      `Its checks have failed. Land it once they pass, or merge it in spite of them at ${pull.url}`,
    );
  }
  if (isPatient && (shown.checks === 'pending' || pull.mergeability === 'unknown')) return false;

  // Each refusal that this landing has borne is noted with the time of the next try.
  const mark = `refusal-${request.notBefore}-`;
  const retries = notes.handled.flatMap((key) => (key.startsWith(mark) ? Number(key.slice(mark.length)) : []));
  async function comeBackAt(time: number): Promise<false> {
    await visit.commit((cycle, forge) => visitSoon(cycle, forge, time));
    return false;
  }
  const dueAt = retries.at(-1) ?? 0;
  if (Date.now() < dueAt) return comeBackAt(dueAt);

  // It may have been cancelled meanwhile.
  await followed.commit();
  const refusal =
    pull.mergeability === 'ruled_out'
      ? 'a review, a check or an update from the base is missing'
      : await visit.api.merge(pull.number, request.method, commit).catch(refusedWith(403, 405, 409, 422, 500));
  if (!refusal) {
    visit.movedBases.add(pull.base);
    return true;
  }
  const words = refusal instanceof ForgeError ? refusal.message : refusal;
  if (refusal instanceof ForgeError && mayPass(refusal)) {
    const wait = RETRY_MS[retries.length];
    if (!wait) return fail('blocked', `Its merge was refused ${retries.length + 1} times (${words}). See ${pull.url}`);
    const retryAt = Date.now() + wait;
    notes.handled.push(`${mark}${retryAt}`);
    return comeBackAt(retryAt);
  }
  // Checks that the rules ask for take a moment to begin.
  if (shown.checks === 'none' && Date.now() - notes.headAt < 2 * visit.intervalMs) return false;
  return fail('blocked', `The rules of ${pull.base} do not let it be merged (${words}). See ${pull.url}`);
}

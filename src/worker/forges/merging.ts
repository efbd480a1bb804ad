// Lands a change that has a pull request: the forge merges it, if its branch rules allow.
import { stackFault } from '../changes/rules.ts';
import type { ChangeRow } from '../changes/schema.ts';
import { failToLand } from '../changes/transitions.ts';
import type { Pull } from './api/forge-api.ts';
import { ForgeError, refusedWith } from './api/http.ts';
import type { FollowedPull } from './followed-pull.ts';

/** How long a landing waits for checks that have begun, or for the forge to show the last push. */
const PATIENCE_MS = 3_600_000;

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

  // It may have been cancelled meanwhile.
  await followed.commit();
  const refusal =
    pull.mergeability === 'ruled_out'
      ? 'a review, a check or an update from the base is missing'
      : await visit.api.merge(pull.number, request.method, commit).catch(refusedWith(403, 405, 409, 422));
  if (!refusal) return true;
  const words = refusal instanceof ForgeError ? refusal.message : refusal;
  // Checks that the rules ask for take a moment to begin, and so does the forge's own test of a merge.
  const isEarly = shown.checks === 'none' && Date.now() - notes.headAt < 2 * visit.intervalMs;
  if (isEarly || (isPatient && /try again/i.test(words))) return false;
  return fail('blocked', `The rules of ${pull.base} do not let it be merged (${words}). See ${pull.url}`);
}

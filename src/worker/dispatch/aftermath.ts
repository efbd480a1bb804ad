// What follows when a lease ends: the job's next status, and any hold on the backend.

import { type Budget, capReached } from '../../protocol/budget.ts';
import type { Outcome } from '../../protocol/exchange.ts';
import { type ErrorKind, isFinal } from '../../protocol/job-status.ts';
import { type Choice, needsOf, sameChoice } from '../../protocol/needs.ts';
import { covers } from '../../protocol/obstacles.ts';
import type { Hold } from '../../protocol/runner.ts';
import { cutEnd, shortId } from '../../protocol/text.ts';
import { backoffMs } from '../backoff.ts';
import { isLockout, withHold } from '../fleet/rules.ts';
import type { RunnerRow } from '../fleet/schema.ts';
import { attachedBy } from '../jobs/record.ts';
import type { JobRow } from '../jobs/schema.ts';
import { untoldOf } from '../talk/rules.ts';
import { iso } from '../time.ts';
import { opensAt, viableOptions } from './placement.ts';

/** More than a week of refusals at the longest backoff, so a weekly limit that states no reset is outlasted. */
export const MAX_STRIKES = 450;
/** A key does not mend itself as soon as a limit lifts, so its first trial waits 2⁴ times as long. */
const LOCKOUT_HEAD_START = 4;
/** No provider's window is longer. A later reset is a misreading, and is tried at this distance instead. */
export const MAX_RESET_MS = 35 * 24 * 3_600_000;

export type Verdict =
  | { status: 'done' }
  | { status: 'failed'; errorKind: ErrorKind; error: string }
  | { status: 'pending'; reason: string; spendsAttempt?: true; unbinds?: boolean; switchTo?: Choice }
  | { status: 'scheduled'; reason: string }
  | { status: 'rate_limited'; errorKind: ErrorKind; error: string; retryAt: number };

export const PARKED: Verdict = { status: 'scheduled', reason: 'It was stopped to wait for an answer.' };

export interface Aftermath {
  verdict: Verdict;
  /** The runner's holds from now on, where they change. */
  holds?: Hold[];
  /** The provider turned the job away, which counts towards its backoff. */
  strike?: true;
}

export interface Circumstances {
  job: JobRow;
  runner: RunnerRow;
  runners: readonly RunnerRow[];
  now: number;
  firstWaitSeconds: number;
  jitter: number;
  budget: Budget | null;
}

export function aftermath(outcome: Outcome, circumstances: Circumstances): Aftermath {
  const { job, budget } = circumstances;
  const followed = whatFollows(outcome, circumstances);
  const cap = !isFinal(followed.verdict.status) && capReached(budget, job.usage);
  if (!cap) return followed;
  const error = `It was interrupted, and has already spent ${cap}. ${carryOnAdvice(job)}`;
  return { ...followed, verdict: { status: 'failed', errorKind: 'budget', error } };
}

function whatFollows(outcome: Outcome, circumstances: Circumstances): Aftermath {
  const { job } = circumstances;
  const { result, errorKind = 'agent' } = outcome;
  const error = outcome.error || `The runner reported "${result}" and gave no reason.`;
  if (job.question && result !== 'failed') return { verdict: PARKED };
  if (result === 'done') return { verdict: afterDone(job) };
  if (result === 'handed_back') return { verdict: { status: 'pending', reason: error } };
  if (result === 'crashed') return { verdict: afterCrash(job, error) };

  const isRefusal = ['rate_limit', 'overloaded', 'auth', 'billing'].includes(errorKind);
  if (!isRefusal) return { verdict: { status: 'failed', errorKind, error } };
  if (job.strikes >= MAX_STRIKES) {
    const gaveUp = `${error}\nBifrost gave up after ${MAX_STRIKES} refusals in a row. Try again with: bifrost retry ${shortId(job.id)}`;
    return { verdict: { status: 'failed', errorKind, error: gaveUp } };
  }
  if (errorKind === 'auth' || errorKind === 'billing') return afterLockout(errorKind, error, circumstances);
  return errorKind === 'overloaded' ? afterOverload(error, circumstances) : afterLimit(outcome, error, circumstances);
}

/** A message or an answer can cross a job's end on the way. The job then goes on, unless that has not helped before. */
function afterDone(job: JobRow): Verdict {
  const untold = untoldOf(job);
  if (!untold) return { status: 'done' };
  if (!job.leases.some((lease) => lease.untold === untold)) {
    return { status: 'pending', reason: `Its agent was done, but has yet to read ${untold}.` };
  }
  const error = `The runner ${job.runnerName} has twice ended the job without giving its agent ${untold}. ${carryOnAdvice(job)}`;
  return { status: 'failed', errorKind: 'agent', error };
}

export function afterCrash(job: JobRow, reason: string): Verdict {
  if (job.question) return PARKED;
  // It was waiting for a person, so its agent is not to blame.
  if (job.leases.at(-1)?.isForAttach || attachedBy(job)) return { status: 'pending', reason };
  // It was only waiting, and would have been parked if the answer had come later.
  if (job.answer && job.answer.question.id === job.leases.at(-1)?.asked) return { status: 'pending', reason };
  if (job.attempt < job.maxAttempts) return { status: 'pending', reason, spendsAttempt: true };
  const error = `${reason} That was attempt ${job.attempt} of ${job.maxAttempts}. ${carryOnAdvice(job)}`;
  return { status: 'failed', errorKind: 'runner_lost', error };
}

export const carryOnAdvice = (job: JobRow): string =>
  job.sessionId
    ? `Carry on with: bifrost resume ${shortId(job.id)}`
    : `Run it again with: bifrost retry ${shortId(job.id)}`;

/** The trials that this backend has failed in a row, this job's included. */
function failedTrials({ job, runner }: Circumstances): number {
  const tried = runner.holds.find((hold) => hold.trialJobId === job.id);
  return tried ? tried.strikes + 1 : 0;
}

function holdsWith(
  { job, runner, now }: Circumstances,
  hold: Pick<Hold, 'kind' | 'model' | 'strikes'> & { error: string; until: number },
): Hold[] {
  const { error, until, ...rest } = hold;
  const added = { ...rest, backend: job.backend, reason: cutEnd(error, 500), since: iso(now), until: iso(until) };
  return withHold(runner.holds, { ...added, trialJobId: null });
}

/** No agent has done anything in the job. After a crash nobody knows: its agent may have worked on unheard. */
const isUntouched = ({ leases, spentAttempts }: JobRow): boolean =>
  spentAttempts === 0 && !leases.some((lease) => lease.answered);

/** The first job to meet a bad key fails, so that somebody hears of it. The rest are put back. */
function afterLockout(kind: 'auth' | 'billing', error: string, circumstances: Circumstances): Aftermath {
  const { job, runner, now, firstWaitSeconds, jitter } = circumstances;
  const strikes = failedTrials(circumstances);
  const until = now + backoffMs(strikes + LOCKOUT_HEAD_START, firstWaitSeconds, jitter);
  const isKnown = runner.holds.some((hold) => covers(hold, job) && isLockout(hold));
  // A job that has done nothing here yet may go elsewhere, and need not keep its folder from others.
  const unbinds = isUntouched(job);
  return {
    verdict: isKnown ? { status: 'pending', reason: error, unbinds } : { status: 'failed', errorKind: kind, error },
    holds: holdsWith(circumstances, { kind, model: null, error, until, strikes }),
    strike: true,
  };
}

/** An overload says nothing of the account, so it holds nothing. Fallbacks are tried forwards only, or they would loop. */
function afterOverload(error: string, { job, runners, now, firstWaitSeconds, jitter }: Circumstances): Aftermath {
  const open = viableOptions(needsOf(job), runners, { now }).filter((option) => opensAt(option) <= now);
  const later = job.choices.slice(job.choices.findIndex((choice) => sameChoice(choice, job)) + 1);
  const switchTo = later.find((choice) => open.some((option) => sameChoice(option.choice, choice)));
  const retryAt = now + backoffMs(job.strikes, firstWaitSeconds, jitter);
  return {
    verdict: switchTo
      ? { status: 'pending', reason: error, switchTo }
      : { status: 'rate_limited', errorKind: 'overloaded', error, retryAt },
    strike: true,
  };
}

function afterLimit(
  { resetAt, modelOnly, untouched }: Outcome,
  message: string,
  circumstances: Circumstances,
): Aftermath {
  const { job, runner, runners, now, firstWaitSeconds, jitter } = circumstances;
  const strikes = Math.max(job.strikes, failedTrials(circumstances));
  const backoff = (count: number) => now + backoffMs(count, firstWaitSeconds, jitter);
  // A limit that is still there at its stated reset may state the same time again.
  const earliest = strikes > 0 ? backoff(strikes - 1) : now;
  const until =
    resetAt === undefined ? backoff(strikes) : Math.max(earliest, Math.min(Math.ceil(resetAt), now + MAX_RESET_MS));
  const error =
    resetAt === undefined
      ? `${message}\nIt states no reset time that Bifrost can read, so Bifrost backs off.`
      : message;
  const holds = holdsWith(circumstances, {
    kind: 'rate_limit',
    model: modelOnly ? job.model : null,
    error,
    until,
    strikes,
  });

  const fleet = runners.map((other) => (other === runner ? { ...runner, holds } : other));
  // A job that has done nothing here loses nothing by starting on another runner.
  const canMove = untouched === true && !job.payload.resumeSessionId && isUntouched(job);
  const others = viableOptions(needsOf(canMove ? { ...job, boundTo: null } : job), fleet, { now }).filter(
    (option) => option.runner.name !== runner.name || !sameChoice(option.choice, job),
  );
  const open = others.find((option) => opensAt(option) <= now);
  if (open) {
    const switchTo = sameChoice(open.choice, job) ? undefined : open.choice;
    const unbinds = open.runner.name !== runner.name;
    return { verdict: { status: 'pending', reason: message, switchTo, unbinds }, holds, strike: true };
  }
  const retryAt = Math.min(until, ...others.filter((option) => option.runner.name === runner.name).map(opensAt));
  return { verdict: { status: 'rate_limited', errorKind: 'rate_limit', error, retryAt }, holds, strike: true };
}

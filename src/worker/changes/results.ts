// What follows for a change from its landing, and from an agent's mending of it.

import { capReached, stricter } from '../../protocol/budget.ts';
import { isFinal } from '../../protocol/job-status.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { counted, cutEnd, shortId } from '../../protocol/text.ts';
import { addUsage } from '../../protocol/usage.ts';
import type { LandingResult } from '../../protocol/work.ts';
import type { Cycle } from '../engine/cycle.ts';
import { jobsOf } from '../jobs/book.ts';
import type { JobRow } from '../jobs/schema.ts';
import { createJob } from '../jobs/submit.ts';
import { settingsOf } from '../settings/store.ts';
import { changesOf } from './book.ts';
import { noteFollowUp } from './filing.ts';
import { editingFollowUpOf, remainderOf, targetOf } from './rules.ts';
import type { ChangeRow, LandingRequest } from './schema.ts';
import { advance, close, failToLand, reopen } from './transitions.ts';

const isIn = (landing: JobRow) => (change: ChangeRow) =>
  change.request?.step === 'landing' && change.landingJobId === landing.id;

const waitAgain = (cycle: Cycle, change: ChangeRow) =>
  advance(cycle, change, { step: 'waiting', notBefore: cycle.now });

/** That a change has landed counts whenever it is told, even after a cancel. The rest counts once the job has ended. */
export async function noteLanding(cycle: Cycle, job: JobRow): Promise<void> {
  const book = changesOf(cycle);
  const asked = new Set(job.errand?.landing?.entries.map(({ id }) => id));
  const results = new Map(
    job.work?.results?.filter(({ changeId }) => asked.has(changeId)).map((result) => [result.changeId, result]),
  );
  await book.read([...results.keys()]);
  for (const { changeId, result, target, landedCommit = null, verified = false, message = null } of results.values()) {
    const change = book.known(changeId);
    if (result !== 'landed' || !change || change.state === 'landed') continue;
    close(cycle, change, 'landed', {
      isUnsettled: true,
      target: target ?? targetOf(change),
      landedCommit,
      verified,
      note: message,
      landingJobId: job.id,
    });
  }
  if (!isFinal(job.status)) return;

  const left = book.landing.filter(isIn(job));
  const lastJobs = await jobsOf(cycle).findAll(left.flatMap(({ jobIds }) => jobIds.slice(-1)));
  const isStalled = [...results.values()].every(({ result }) => result === 'deferred');
  for (const change of left) {
    const told = results.get(change.id);
    if (job.status === 'cancelled') reopen(cycle, change, 'Its landing was cancelled.');
    else if (!told || isStalled)
      failToLand(
        cycle,
        change,
        'blocked',
        job.error ?? `Its landing ended with no result for it. See: bifrost logs ${shortId(job.id)}`,
      );
    else if (told.result === 'deferred') waitAgain(cycle, change);
    else if (told.result === 'conflict' || told.result === 'verify')
      sendBack(cycle, change, told.result, told, lastJobs.get(change.jobIds.at(-1) ?? ''));
    else failToLand(cycle, change, 'blocked', told.message ?? `See: bifrost logs ${shortId(job.id)}`);
  }
}

function mendingPrompt(kind: 'conflict' | 'verify', target: string, message: string): string {
  const merged = `Bifrost has merged ${target} into your branch.`;
  const rule = 'Only edit files. Bifrost commits them, and tries to land the change again.';
  return kind === 'conflict'
    ? `Your change conflicts with ${target}, which has moved on.\n\n${message}\n\n${merged} ${rule}`
    : `Your change fails a check once it is merged with ${target}.\n\n${message}\n\n${merged} Find the cause and mend it, without undoing the work that came from ${target}. ${rule}`;
}

const byHand = ({ branch }: ChangeRow): string => `Mend it on the branch ${branch}, then land it again.`;

const byAgentOrHand = ({ id, branch }: ChangeRow): string =>
  `Mend it on the branch ${branch}, or tell its agent how: bifrost revise ${shortId(id)} "HOW"`;

type Fault = Omit<NonNullable<LandingRequest['fault']>, 'jobId'>;

/** Gives the change back to its own agent, or else says why that cannot be. */
function startMending(
  cycle: Cycle,
  change: ChangeRow,
  fault: Fault,
  told: LandingResult,
  last?: JobRow,
): string | undefined {
  const { request, asked } = change;
  if (!request || !last || last.backend === 'shell') return 'It has no agent to mend it.';
  if (request.mendings >= asked.rounds) return `Its agent has had ${counted(request.mendings, 'round')} to mend it.`;
  const budget = stricter(last.payload.budget, settingsOf(cycle).jobBudget);
  const spent = request.spent ?? last.usage;
  const cap = capReached(budget, spent);
  if (cap) return `Its agent has spent ${cap}.`;

  const { message = '', check, target = targetOf(change) ?? '' } = told;
  const job = createJob(cycle, {
    ...editingFollowUpOf(change, last, mendingPrompt(fault.kind, target, message)),
    title: cutEnd(`Merge ${target}: ${change.title}`, LIMITS.titleChars),
    changeId: change.id,
    createdBy: change.by,
    errand: { mending: { target, budget: remainderOf(budget, spent) } },
  });
  const isKnown = [asked.check, ...request.failedChecks].some((other) => other?.command === check?.command);
  const failedChecks = check && !isKnown ? [...request.failedChecks, check] : request.failedChecks;
  advance(cycle, change, {
    step: 'mending',
    mendings: request.mendings + 1,
    spent,
    failedChecks,
    fault: { ...fault, jobId: job.id },
  });
  noteFollowUp(cycle, change, job);
  return undefined;
}

function sendBack(cycle: Cycle, change: ChangeRow, kind: Fault['kind'], told: LandingResult, last?: JobRow): void {
  const what = kind === 'conflict' ? 'conflicts' : 'fails a check when merged';
  const text = `It ${what} with ${told.target ?? targetOf(change)}.\n${told.message ?? ''}`;
  const refusal = startMending(cycle, change, { kind, text }, told, last);
  if (refusal) failToLand(cycle, change, kind, `${text}\n${refusal} ${byHand(change)}`);
}

export function noteMending(cycle: Cycle, change: ChangeRow, job: JobRow): void {
  const { request } = change;
  if (request?.step !== 'mending' || !request.fault || request.fault.jobId !== job.id) return;
  const { kind, text } = request.fault;
  if (job.status === 'cancelled') reopen(cycle, change, 'Its landing was cancelled.');
  else if (job.status === 'failed')
    failToLand(
      cycle,
      change,
      kind,
      `${text}\nIts agent could not mend it (job ${shortId(job.id)}): ${job.error}\n${byAgentOrHand(change)}`,
    );
  else {
    advance(cycle, change, { spent: job.usage ? addUsage(request.spent, job.usage) : request.spent });
    waitAgain(cycle, change);
  }
}

// A pull request's reviews, failed checks and conflicts go to its agent, each once, until a bound is reached.
import { capReached, stricter } from '../../protocol/budget.ts';
import { FORGE_LIMITS } from '../../protocol/forge.ts';
import { defused } from '../../protocol/forge-text.ts';
import { isFinal } from '../../protocol/job-status.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { counted, cutEnd, shortId } from '../../protocol/text.ts';
import { noteFollowUp } from '../changes/filing.ts';
import { editingFollowUpOf, remainderOf } from '../changes/rules.ts';
import { jobsOf } from '../jobs/book.ts';
import { findJob } from '../jobs/store.ts';
import { createJob } from '../jobs/submit.ts';
import { notify } from '../notifications/outbox.ts';
import { newsText } from '../notifications/wording.ts';
import { sha256 } from '../secrets.ts';
import { settingRows, toSettings } from '../settings/store.ts';
import type { Check, Pull } from './api/forge-api.ts';
import { ForgeError } from './api/http.ts';
import type { FollowedPull } from './followed-pull.ts';
import { checksPrompt, conflictPrompt, reviewPrompt } from './prompts.ts';
import { freshRemarks } from './remarks.ts';
import type { PullNotes, RoundKind } from './schema.ts';
import { paragraphs, quotation, spentBy } from './wording.ts';

const REMARKS_A_ROUND = 25;
const CHECKS_A_ROUND = 10;

const TITLES: Record<RoundKind, string> = {
  review: 'Answer a review',
  checks: 'Mend checks',
  conflict: 'Merge the base',
};
const WHAT: Record<RoundKind, string> = { review: 'reviews', checks: 'failed checks', conflict: 'conflicts' };

interface Round {
  kind: RoundKind;
  keys: string[];
  prompt(): string | Promise<string>;
  /** For a conflict. */
  base?: string;
}

/** Gives the reason why the agent cannot have the round, if it cannot. */
async function startRound(followed: FollowedPull, { kind, keys, prompt, base }: Round): Promise<string | undefined> {
  const { visit, change, notes } = followed;
  const most = kind === 'review' ? FORGE_LIMITS.reviewRounds : change.asked.rounds;
  if (notes.rounds[kind] >= most) return `Its agent has had ${counted(most, 'round')} for ${WHAT[kind]}.`;
  const first = await visit.read((db) => findJob(db, change.id));
  if (first.backend === 'shell') return `A shell job made it, so it has no agent for ${WHAT[kind]}.`;
  const cap = stricter(first.payload.budget, toSettings(await visit.read(settingRows)).jobBudget);
  const spent = spentBy(await followed.jobs());
  const reached = capReached(cap, spent);
  if (reached) return `Its agent has spent ${reached}, so ${WHAT[kind]} are not passed on.`;

  const text = await prompt();
  const budget = remainderOf(cap, spent);
  const rounds = { ...notes.rounds, [kind]: notes.rounds[kind] + 1 };
  const handled = [...notes.handled, ...keys];
  await followed.commit(async (cycle, current) => {
    const last = await jobsOf(cycle).find(current.jobIds.at(-1) ?? current.id);
    const job = createJob(cycle, {
      ...editingFollowUpOf(current, last, text),
      title: cutEnd(`${TITLES[kind]}: ${current.title}`, LIMITS.titleChars),
      changeId: current.id,
      createdBy: first.createdBy,
      errand: { feedback: { budget }, mending: base ? { target: base, fetch: true, budget } : undefined },
    });
    if (last.status !== 'done') jobsOf(cycle).change(last, { successorId: job.id });
    noteFollowUp(cycle, current, job);
    Object.assign(notes, { handled, rounds, last: { jobId: job.id, kind, keys } } satisfies Partial<PullNotes>);
  });
  return undefined;
}

/** The agent's answer to a review is posted. */
async function noteEnding(followed: FollowedPull): Promise<void> {
  const { last } = followed.notes;
  if (!last || last.ending) return;
  const job = (await followed.jobs()).find(({ id }) => id === last.jobId);
  if (job && !isFinal(job.status)) return;
  if (job?.status === 'done' && last.kind === 'review') {
    const reply = job.lastMessage
      ? paragraphs('**Bifrost:** the agent replies:', quotation(job.lastMessage))
      : '**Bifrost:** the agent has been through this review, and left no reply.';
    await followed.visit.postOnce(followed.number, job.id, reply);
  }
  last.ending = job?.status === 'done' || job?.status === 'failed' ? job.status : 'cancelled';
}

/** A person has asked for more: the rounds begin anew, and what is still wrong is passed on again. */
function goOn(notes: PullNotes): void {
  const unanswered = notes.last?.ending === 'done' ? [] : (notes.last?.keys ?? []);
  const handled = notes.handled.filter((key) => !/^(check|conflict)-/.test(key) && !unanswered.includes(key));
  const rounds = { review: 0, checks: 0, conflict: 0 };
  Object.assign(notes, { handled, rounds, last: undefined, readAt: undefined, told: undefined });
}

async function answerRemarks(followed: FollowedPull, pull: Pull): Promise<string | undefined> {
  const { notes, visit } = followed;
  if (notes.readAt === pull.updatedAt) return notes.held;
  const hasSettled = visit.hasSettled(pull.updatedAt);
  let fresh = await freshRemarks(followed);
  if (fresh.goesOn) {
    goOn(notes);
    fresh = await freshRemarks(followed);
  }
  const remarks = fresh.remarks.slice(0, REMARKS_A_ROUND);
  const round: Round = { kind: 'review', keys: remarks.map(({ key }) => key), prompt: () => reviewPrompt(remarks) };
  notes.held = remarks.length > 0 ? await startRound(followed, round) : undefined;
  if (hasSettled && followed.isAtRest) notes.readAt = pull.updatedAt;
  return notes.held;
}

function answerConflict(followed: FollowedPull, { head, base, baseCommit }: Pull) {
  const key = `conflict-${head}-${baseCommit}`;
  if (followed.notes.handled.includes(key)) return `It still conflicts with ${base} after its agent's turn.`;
  return startRound(followed, { kind: 'conflict', keys: [key], prompt: () => conflictPrompt(base), base });
}

function answerChecks(followed: FollowedPull, { head }: Pull, checks: Check[]) {
  const keyOf = ({ name }: Check) => `check-${head}-${name}`;
  const failed = checks.filter(({ state }) => state === 'failure');
  const fresh = failed.filter((check) => !followed.notes.handled.includes(keyOf(check)));
  if (fresh.length === 0) return failed.length > 0 ? "Its checks still fail after its agent's turn." : undefined;
  async function prompt(): Promise<string> {
    const failures = [];
    for (const check of fresh.slice(0, CHECKS_A_ROUND)) {
      // The agent can do without a log that has expired, or whose host is down.
      const log = await followed.visit.api.log(check, head).catch((error) => {
        if (!(error instanceof ForgeError) || error.kind === 'rate_limit') throw error;
        return undefined;
      });
      failures.push({ ...check, log });
    }
    return checksPrompt(failures);
  }
  return startRound(followed, { kind: 'checks', keys: fresh.map(keyOf), prompt });
}

/** Starts at most one round. Gives the reason why a person is needed, if one is. */
async function nextRound(followed: FollowedPull, pull: Pull, checks: Check[]): Promise<string | undefined> {
  const { change, notes } = followed;
  const isOpen = change.state === 'open';
  await noteEnding(followed);
  if (notes.asks !== change.pull?.asks) goOn(Object.assign(notes, { asks: change.pull?.asks }));
  const held = isOpen ? await answerRemarks(followed, pull) : undefined;
  if (!followed.isAtRest) return undefined;
  const { last } = notes;
  if (last && last.ending !== 'done' && last.jobId === change.jobIds.at(-1)) {
    const id = shortId(last.jobId);
    return `Job ${id} ${last.ending === 'failed' ? 'failed' : 'was cancelled'}, so ${WHAT[last.kind]} are not dealt with. See: bifrost why ${id}`;
  }
  if (change.pull?.pushError) return `Its branch could not be pushed. See: bifrost why ${shortId(change.id)}`;
  if (pull.head !== change.pull?.pushed) return held;
  if (pull.mergeability === 'conflict') return (await answerConflict(followed, pull)) ?? held;
  return (isOpen ? await answerChecks(followed, pull, checks) : undefined) ?? held;
}

export async function giveFeedback(followed: FollowedPull, pull: Pull, checks: Check[]): Promise<void> {
  const { visit, notes } = followed;
  const reason = followed.isAtRest && (await nextRound(followed, pull, checks));
  if (!reason || !followed.isAtRest) return followed.show({ needsPerson: null });
  const { id, title, jobIds } = followed.change;
  const advice = `To go on, comment /bifrost on the pull request, or run: bifrost revise ${shortId(id)} "WHAT TO DO"`;
  const needsPerson = `${reason}\n${advice}`;
  const told = (await sha256(`${reason} ${jobIds.at(-1)}`)).slice(0, 16);
  if (notes.told === told) return followed.show({ needsPerson });
  await visit.postOnce(pull.number, told, paragraphs('**Bifrost:** this needs a person.', defused(reason), advice));
  notes.told = told;
  await followed.show({ needsPerson }, (cycle) => {
    const text = newsText(`A pull request needs you: ${title}`, needsPerson, pull.url);
    notify(cycle, { type: 'failed', data: { text, item: id } });
  });
}

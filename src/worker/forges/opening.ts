// Opens a change's pull request, and keeps its base and its description true.
import { defused } from '../../protocol/forge-text.ts';
import { cutEnd, shortId } from '../../protocol/text.ts';
import { changesOf } from '../changes/book.ts';
import { notePull } from '../changes/pull-request.ts';
import { called, targetOf } from '../changes/rules.ts';
import type { ChangeRow } from '../changes/schema.ts';
import { taskOf } from '../jobs/new-job.ts';
import { findJob } from '../jobs/store.ts';
import { sha256 } from '../secrets.ts';
import type { ListedPull, Pull } from './api/forge-api.ts';
import { Memo } from './api/http.ts';
import type { FollowedPull } from './followed-pull.ts';
import { issueOf } from './rules.ts';
import type { PullRow } from './schema.ts';
import { issueRow, jobSummaries, savePull } from './store.ts';
import type { Visit } from './visit.ts';
import { description, markOf } from './wording.ts';

const TITLE_CHARS = 250;

/** Of those that it is stacked on, the one whose branch its pull request targets. */
const parentOf = (parents: ChangeRow[]): ChangeRow | undefined =>
  parents.filter(({ state }) => state !== 'landed').sort((a, b) => b.seq - a.seq)[0];

const baseOf = ({ forge }: Visit, change: ChangeRow, parents: ChangeRow[]): string =>
  parentOf(parents)?.branch ?? targetOf(change) ?? forge.defaultBranch;

const hashOf = (body: string) => sha256(body.replace(/\s+/g, ' ').trim());

const stateOf = ({ head, verified }: ChangeRow): string => `${head.jobId} ${verified}`;

async function describe(visit: Visit, change: ChangeRow): Promise<string> {
  const first = await visit.read((db) => findJob(db, change.id));
  const jobs = await visit.read((db) => jobSummaries(db, change.jobIds));
  // Anybody can give a job metadata, so the issue must know the job too.
  const named = issueOf(first);
  const issue = named?.forgeId === visit.forge.id ? await visit.read((db) => issueRow(db, named)) : undefined;
  const closes = change.jobIds.includes(issue?.jobId ?? '') ? issue?.number : undefined;
  const task =
    closes === undefined ? [first.parent?.task, taskOf(first.payload)].filter(Boolean).join('\n\n') : change.title;
  return description(change, jobs, task, closes);
}

export function openingFault(change: ChangeRow, parents: ChangeRow[]): string | undefined {
  const parent = parentOf(parents);
  if (change.pull?.shown || parent?.state !== 'discarded') return undefined;
  return `It is stacked on ${called(parent)}, which was discarded. Run: bifrost restore ${shortId(parent.id)} && bifrost pr ${shortId(parent.id)}`;
}

/**
 * Anybody who can read a repository can open a pull request from its branches, and copy a mark. One of a writer's counts
 * if it is open into the right base, or if Bifrost has opened it, perhaps with an earlier token.
 */
async function pullToFollow(visit: Visit, change: ChangeRow, base: string, pulls: ListedPull[]) {
  const fitting = pulls.filter(
    (pull) => (pull.isOpen && pull.base === base) || pull.body.startsWith(markOf(change.id)),
  );
  for (const pull of fitting.sort((a, b) => Number(b.isOpen) - Number(a.isOpen))) {
    if (pull.author === visit.forge.account || (await visit.canWrite(pull.author))) return pull;
  }
  return undefined;
}

const inTheWay = ({ author, base, url }: ListedPull, branch: string): string =>
  `${author || 'Somebody'}, who may not write to the repository, has opened a pull request from ${branch} into ${base}, and the forge allows no second one. Close ${url} and Bifrost opens its own.`;

/** Does nothing while its branch, or its parent's pull request, is not there. */
export async function openPull(
  visit: Visit,
  change: ChangeRow,
  parents: ChangeRow[],
  earlier: PullRow | null,
): Promise<{ change: ChangeRow; row: PullRow } | { fault: string } | undefined> {
  const { api, forge } = visit;
  const parent = parentOf(parents);
  if (!change.pull?.pushed || change.pull.isToPush || (parent && !parent.pull?.shown)) return undefined;
  const base = baseOf(visit, change, parents);
  const body = await describe(visit, change);
  const others = await api.pullsFrom(change.branch);
  const found = await pullToFollow(visit, change, base, others);
  if (!found && !(await visit.commit(async (cycle) => (await changesOf(cycle).find(change.id)).closedAt === null)))
    return undefined;
  const strangers = !found && others.find((other) => other.isOpen && other.base === base);
  if (strangers) return { fault: inTheWay(strangers, change.branch) };
  const title = cutEnd(defused(change.title.replace(/\p{Cc}+/gu, ' ')), TITLE_CHARS);
  const { number, url, head } = found
    ? await api.pull(found.number, new Memo())
    : await api.openPull({ head: change.branch, base, title, body });

  const notes = (earlier?.number === number && earlier.notes) || {
    ...{ asks: change.pull.asks, handled: [], rounds: { review: 0, checks: 0, conflict: 0 } },
    ...{ base, head, headAt: Date.now(), body: await hashOf(body), bodyOf: stateOf(change) },
  };
  const row = { changeId: change.id, forgeId: forge.id, number, notes, memo: {} };
  return visit.commit(async (cycle) => {
    const current = await changesOf(cycle).find(change.id);
    notePull(cycle, current, { shown: { number, url, state: 'open', checks: 'none', needsPerson: null }, fault: null });
    cycle.write(...savePull(cycle.db, row));
    return { change: structuredClone(current), row };
  });
}

/** Tells whether it has moved the base. One that a person has chosen becomes the change's target. */
export async function alignBase(followed: FollowedPull, pull: Pull): Promise<boolean> {
  const { visit, change, parents, notes } = followed;
  const wanted = baseOf(visit, change, parents);
  const isOutdated = wanted !== notes.base || parents.some(({ branch }) => branch === pull.base);
  const moves = wanted !== pull.base && isOutdated;
  if (moves) await visit.api.editPull(pull.number, { base: wanted });
  notes.base = wanted;
  if (moves || wanted === pull.base || parentOf(parents) || change.request) return moves;
  notes.base = pull.base;
  await followed.commit((cycle, current) => changesOf(cycle).change(current, { target: pull.base }));
  return false;
}

/** A description that a person has edited stays as they left it. */
export async function alignDescription({ visit, change, notes, number }: FollowedPull): Promise<void> {
  if (notes.bodyOf === stateOf(change)) return;
  const body = await describe(visit, change);
  const [there, wanted] = [await hashOf((await visit.api.issue(number)).body), await hashOf(body)];
  if (there === notes.body && there !== wanted) await visit.api.editPull(number, { body });
  Object.assign(notes, { body: wanted, bodyOf: stateOf(change) });
}

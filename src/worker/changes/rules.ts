import type { Budget } from '../../protocol/budget.ts';
import { placeOf } from '../../protocol/change-exchange.ts';
import type { Usage } from '../../protocol/job.ts';
import { shortId } from '../../protocol/text.ts';
import { DEFAULT_ROUNDS, verifyOptions, worktreeOptions } from '../../protocol/work.ts';
import { followUpOf, payloadToHandOn } from '../jobs/descendants.ts';
import type { JobDraft } from '../jobs/new-job.ts';
import type { JobRow } from '../jobs/schema.ts';
import type { Asked, ChangeRow } from './schema.ts';

export const isClosed = ({ closedAt }: ChangeRow): boolean => closedAt !== null;

export const called = ({ id, title }: Pick<ChangeRow, 'id' | 'title'>): string => `${shortId(id)} (${title})`;

export const hasCommits = ({ work }: JobRow): boolean => (work?.diffstat?.files ?? 0) > 0;

export function askedBy(job: JobRow): Asked {
  const { cwd, project, repo, worktree, verify, sandbox } = payloadToHandOn(job);
  const { setup, copy, base, push = false } = worktreeOptions(worktree) ?? {};
  const { rounds = DEFAULT_ROUNDS, command, timeoutSeconds = 0 } = verifyOptions(verify) ?? {};
  return {
    cwd,
    project,
    repo,
    setup,
    copy,
    base,
    push,
    rounds,
    sandbox: sandbox || undefined,
    check: command === undefined ? undefined : { command, timeoutSeconds },
  };
}

/** A change's last job may only have been asked a question, with the permission to read, or have had no sandbox. */
export function editingFollowUpOf({ asked: { sandbox } }: ChangeRow, last: JobRow, prompt: string): JobDraft {
  const draft = followUpOf(last, { prompt, permissions: last.payload.permissions === 'read' ? 'edit' : undefined });
  return sandbox && !draft.payload.sandbox ? { ...draft, payload: { ...draft.payload, sandbox } } : draft;
}

/** Two repositories on one runner can each have a branch of the same name. */
export function isInRepositoryOf(change: ChangeRow, { runnerName, work, payload, parentId }: JobRow): boolean {
  if (change.runnerName !== runnerName) return false;
  if (change.repository && work?.repository) return change.repository === work.repository;
  return (
    change.jobIds.includes(parentId ?? '') || JSON.stringify(placeOf(change.asked)) === JSON.stringify(placeOf(payload))
  );
}

/** It has no jobs yet. `parents` are the changes whose branches the job began from. */
export const newChange = (job: JobRow, parents: ChangeRow[]): ChangeRow => ({
  seq: job.seq,
  id: job.id,
  state: 'open',
  isUnsettled: false,
  title: job.title,
  runnerName: job.runnerName ?? '',
  repository: job.work?.repository ?? null,
  branch: job.work?.branch ?? '',
  // Work that began from another change's branch is bound for where that one is.
  target:
    (parents.find(({ branch }) => branch === (job.work?.target ?? askedBy(job).base)) ?? job.work)?.target ?? null,
  commit: '',
  diffstat: { files: 0, insertions: 0, deletions: 0 },
  finished: false,
  verified: false,
  jobIds: [],
  activeJobIds: [],
  head: { jobId: job.id, seq: job.seq, commit: '', summaryJobId: job.id },
  asked: askedBy(job),
  stackedOn: parents.map(({ id }) => id),
  conflictsWith: [],
  conflictsWithTarget: false,
  request: null,
  landingJobId: null,
  landedCommit: null,
  errorKind: null,
  error: null,
  note: null,
  reviewedJobId: null,
  seenJobId: null,
  seenFiles: {},
  createdAt: job.completedAt ?? job.updatedAt,
  updatedAt: job.updatedAt,
  closedAt: null,
  by: null,
  remote: job.work?.remote ?? null,
  forgeId: null,
  pull: null,
});

/** Each after those that it is stacked on, and otherwise as given. */
export function parentsFirst<Change extends ChangeRow>(changes: Change[]): Change[] {
  const unplaced = new Map(changes.map((change) => [change.id, change]));
  const placed: Change[] = [];
  function place(id: string): void {
    const change = unplaced.get(id);
    if (!change) return;
    unplaced.delete(id);
    for (const parent of change.stackedOn) place(parent);
    placed.push(change);
  }
  for (const { id } of changes) place(id);
  return placed;
}

/** What will land without trouble goes first, so that the fewest changes need mending. */
export const inLandingOrder = <Change extends ChangeRow>(changes: Change[]): Change[] =>
  parentsFirst(
    changes.toSorted(
      (a, b) =>
        Number(b.finished) - Number(a.finished) ||
        Number(a.conflictsWithTarget) - Number(b.conflictsWithTarget) ||
        a.conflictsWith.length - b.conflictsWith.length ||
        a.seq - b.seq,
    ),
  );

export const errorOf = ({ error, pull, closedAt }: ChangeRow): string | null =>
  error ?? (pull && closedAt === null ? (pull.pushError ?? pull.fault) : null);

export const targetOf = ({ request, target }: ChangeRow): string | null => request?.into ?? target;

/** Why the change cannot land without those that it is stacked on, if any is neither landed nor on its way. */
export function stackFault(change: ChangeRow, parents: ChangeRow[]): string | undefined {
  const missing = parents.filter(({ state }) => state === 'open' || state === 'discarded');
  const discarded = missing.filter(({ state }) => state === 'discarded');
  const parent = discarded[0] ?? missing[0];
  if (!parent) return undefined;
  const idsOf = (changes: ChangeRow[]) => changes.map(({ id }) => shortId(id)).join(' ');
  const together = `bifrost land ${idsOf(parentsFirst([...missing, change]))}`;
  const stacked = `It is stacked on ${called(parent)}`;
  return discarded.length > 0
    ? `${stacked}, which was discarded, and would bring that work with it. Discard this one too, or run: bifrost restore ${idsOf(discarded)} && ${together}`
    : `${stacked}, which has not landed, and would bring that work with it. Land them together: ${together}`;
}

/** What is left of a budget. Null if it has no cap. */
export function remainderOf(budget: Budget | null, spent: Usage | null): Budget | null {
  if (!budget || !spent) return budget;
  const { costUsd, tokens } = budget;
  return {
    costUsd: costUsd && costUsd - (spent.costUsd ?? 0),
    tokens: tokens && tokens - spent.inputTokens - spent.outputTokens,
  };
}

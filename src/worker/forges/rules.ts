import type { PullRequest } from '../../protocol/change.ts';
import type { ForgeErrorKind } from '../../protocol/forge.ts';
import type { ChangeRow } from '../changes/schema.ts';
import type { JobRow } from '../jobs/schema.ts';
import type { Check, Issue, IssueEvent, Post } from './api/forge-api.ts';
import type { PullRow } from './schema.ts';

/** Beside those that have news, a visit looks at so many of the last to change, and at as many of the rest in turn. */
const PULLS_AT_ONCE = 10;
const SECOND_MS = 1000;

export const waitsForPerson = (kind: ForgeErrorKind | null): boolean => kind === 'token' || kind === 'access';

/** What a job from an issue has as its `metadata`. Its retries and follow-ups have it too. */
export interface IssueMetadata {
  issue: { forgeId: string; number: number; url: string };
}

export function issueOf({ metadata }: Pick<JobRow, 'metadata'>): { forgeId: string; number: number } | undefined {
  const { forgeId, number } = (metadata?.includes('"forgeId"') && JSON.parse(metadata).issue) || {};
  return typeof forgeId === 'string' && Number.isInteger(number) ? { forgeId, number } : undefined;
}

/** What follows `/bifrost`, or undefined for a comment that does not start with it. */
export function commandIn({ body }: Post): string | undefined {
  const [start] = /^\s*\/bifrost(?:[:,]|(?=\s|$))/i.exec(body) ?? [];
  return start && body.slice(start.length).trim();
}

export const isEdited = ({ createdAt, updatedAt }: Post): boolean => updatedAt > createdAt;

interface IssueHistory {
  issue: Issue;
  events: IssueEvent[];
  posts: Post[];
  editedAt: number | undefined;
  isByWriter: boolean;
}

/**
 * Whether an issue's title or text may differ from what was there at `at`. Where the forge does not tell of edits, any
 * later update may be one. Only writers can edit a writer's issue, so there an update that has a known cause passes.
 */
export function mayHaveChanged({ issue, events, posts, editedAt, isByWriter }: IssueHistory, at: number): boolean {
  if (events.some((event) => event.isRenaming && event.at >= at)) return true;
  if (editedAt !== undefined) return editedAt >= at;
  if (!isByWriter) return issue.updatedAt > at;
  const causes = [at, ...events.map((event) => event.at), ...posts.map((post) => post.updatedAt)];
  return causes.every((time) => issue.updatedAt > time + SECOND_MS);
}

export function verdictOf(checks: Check[]): PullRequest['checks'] {
  const has = (wanted: Check['state']) => checks.some(({ state }) => state === wanted);
  return (['failure', 'pending', 'success'] as const).find(has) ?? 'none';
}

/** No list tells of a check's end or of a conflict, so each pull request has to be asked in its `turn`. */
export function chosenPulls<Entry extends { change: ChangeRow; row: PullRow | null }>(
  all: Entry[],
  numbersWithNews: number[],
  turn: number,
): Entry[] {
  const isPressing = ({ change: { state, pull } }: Entry) =>
    !pull?.shown || state === 'landing' || numbersWithNews.includes(pull.shown.number);
  const quiet = all.filter((entry) => !isPressing(entry));
  if (quiet.length <= 2 * PULLS_AT_ONCE) return all;
  const latest = quiet.toSorted((a, b) => b.change.updatedAt - a.change.updatedAt).slice(0, PULLS_AT_ONCE);
  const turns = Math.ceil(all.length / PULLS_AT_ONCE);
  return all.filter((entry, place) => isPressing(entry) || latest.includes(entry) || place % turns === turn % turns);
}

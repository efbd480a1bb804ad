// A change in words.
import { CHANGE_LIMITS, type Change, type ChangeDetail, type Comment } from '../../protocol/change.ts';
import type { Job } from '../../protocol/job.ts';
import { byWhom } from '../../protocol/people.ts';
import { pullRequestState } from '../../protocol/pull-request-state.ts';
import { counted, shortId } from '../../protocol/text.ts';
import { whyText } from '../jobs/view.ts';
import { aligned } from '../output/table.ts';
import { changesText, verificationText } from '../worktrees/work-text.ts';

export const CHANGE_ID = ['<id>', 'the id or the name of any of its jobs'] as const;
export const CHANGE_IDS = "each the id or the name of any of a change's jobs";

const idList = (ids: string[]) => ids.map(shortId).join(', ');

export const isChangedSinceReview = ({ reviewedJobId, headJobId }: Change): boolean =>
  reviewedJobId !== null && reviewedJobId !== headJobId;

/** What to know before landing it, in a few words each. */
export const cautionsOf = (change: Change): string[] =>
  [
    change.errorKind && `did not land (${change.errorKind})`,
    change.pullRequest && `#${change.pullRequest.number} ${pullRequestState(change.pullRequest)}`,
    !change.finished && 'unfinished',
    change.activeJobId && 'being revised',
    change.conflictsWithTarget && `conflicts with ${change.target}`,
    change.conflictsWith.length > 0 && `conflicts with ${idList(change.conflictsWith)}`,
    change.stackedOn.length > 0 && `on top of ${idList(change.stackedOn)}`,
    change.unsentComments > 0 && counted(change.unsentComments, 'unsent comment'),
    isChangedSinceReview(change) && 'changed after review',
  ].filter((caution) => typeof caution === 'string');

export const checkText = ({ verified }: Change): string => (verified ? 'verified' : 'unverified');

export const pullRequestText = ({ pullRequest }: Change): string | undefined =>
  pullRequest ? `${pullRequest.url} (${pullRequestState(pullRequest)})` : undefined;

export const placeText = ({ path, line, side }: Comment): string =>
  path === null ? 'the whole change' : `${path}${line ? `:${line}` : ''}${side === 'old' ? ' (before)' : ''}`;

const commentText = (comment: Comment) =>
  `${shortId(comment.id)}  ${placeText(comment)}${comment.sentToJobId ? ', sent' : ''}: ${comment.body}${byWhom(comment.by)}`;

/** With its first job and its head job, it also has the task, the verification and the agent's summary. */
export function changeText(change: ChangeDetail, first?: Job, head?: Job): string {
  const task = first?.payload.prompt ?? first?.payload.command;
  return aligned([
    ['Change', `${shortId(change.id)}  ${change.title}`],
    ['State', [change.state + byWhom(change.by), ...cautionsOf(change)].join(', ')],
    change.why.code === 'open' ? ['Note', change.note] : ['Why', whyText(change.why)],
    ['Branch', `${change.branch}${change.target ? `, for ${change.target}` : ''}, ${changesText(change)}`],
    ['Where', [change.repository, change.runnerName].filter(Boolean).join(' on ')],
    ['Check', [checkText(change), head && verificationText(head)].filter(Boolean).join(': ')],
    ['Pull request', pullRequestText(change)],
    ['Landing log', change.landingJobId && `bifrost logs ${shortId(change.landingJobId)}`],
    ['Jobs', change.jobIds.length > 1 && idList(change.jobIds)],
    ['Warnings', head?.warnings.join('\n')],
    ['Task', task !== change.title && task],
    ['Summary', head?.lastMessage],
    ['Comments', change.comments.map(commentText).join('\n')],
  ]);
}

/** How its landing has ended. */
export function landingText(change: ChangeDetail): string {
  const name = `${shortId(change.id)} (${change.title})`;
  const headline =
    change.state === 'landed'
      ? `Landed ${name} on ${change.target}${change.landedCommit ? ` as ${shortId(change.landedCommit)}` : ''}, ${checkText(change)}.`
      : `Did not land ${name}${change.errorKind ? `: ${change.errorKind}` : ''}.`;
  const details = [
    change.state === 'landed' ? change.note : whyText(change.why),
    isChangedSinceReview(change) &&
      `Its agent mended it after your review. To see what differs: bifrost review ${shortId(change.id)}`,
  ];
  return [headline, ...details.flatMap((text) => (text ? text.replace(/^/gm, '  ') : []))].join('\n');
}

/** What a request to land it has come to at once. Comments that no agent has seen would be lost without a word. */
export function queuedText({ id, title, state, unsentComments }: Change): string {
  const unsent = unsentComments > 0 ? ` (with ${counted(unsentComments, 'comment')} that its agent was not sent)` : '';
  return state === 'landed' ? `Landed already ${shortId(id)}: ${title}` : `Landing ${shortId(id)}: ${title}${unsent}`;
}

export const discardedText = ({ id, title }: Change): string =>
  `Discarded ${shortId(id)}: ${title}\n  To undo, within ${CHANGE_LIMITS.restoreDays} days: bifrost restore ${shortId(id)}`;

/** The plane takes any place, since a comment may be about a line that should have changed. */
export const commentedText = (comment: Comment): string =>
  `Commented on ${placeText(comment)}${comment.line !== null && comment.code === null ? ', which is not in the diff' : ''}.`;

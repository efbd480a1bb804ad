// Comments involve no job and no timer until they are sent, so they are written to D1 without the coordinator.

import { CHANGE_LIMITS, type Comment, type CommentRequest } from '../../protocol/change.ts';
import { quoted } from '../../protocol/fields.ts';
import { type FileDiff, filesOf } from '../../protocol/patch.ts';
import { problem } from '../../protocol/problem.ts';
import { cutEnd, shortId } from '../../protocol/text.ts';
import type { Database } from '../db/database.ts';
import type { Cycle } from '../engine/cycle.ts';
import type { Idempotency } from '../jobs/idempotency.ts';
import { randomHex, sha256 } from '../secrets.ts';
import { topicsOf } from '../streams/topics.ts';
import { iso } from '../time.ts';
import { called, isClosed } from './rules.ts';
import type { ChangeRow, CommentRow } from './schema.ts';
import { commentsOn, deleteUnsentComment, insertComment, patchOfChange, type ShownChange } from './store.ts';

const CONTEXT_LINES = 3;
const LINE_CHARS = 200;

/** The lines of the diff around one, with their signs, and `>` in front of that one. */
export function codeAround({ hunks }: FileDiff, line: number, side: Comment['side']): string | null {
  const otherSign = side === 'new' ? '-' : '+';
  for (const { lines, newStart, oldStart } of hunks) {
    let number = (side === 'new' ? newStart : oldStart) - 1;
    const at = lines.findIndex(([sign]) => sign !== otherSign && sign !== '\\' && ++number === line);
    if (at === -1) continue;
    const from = Math.max(0, at - CONTEXT_LINES);
    return lines
      .slice(from, at + CONTEXT_LINES + 1)
      .map((text, place) => `${from + place === at ? '>' : ' '} ${cutEnd(text, LINE_CHARS)}`)
      .join('\n');
  }
  return null;
}

export const commentRecord = ({ changeId: _, createdAt, ...comment }: CommentRow): Comment => ({
  ...comment,
  createdAt: iso(createdAt),
});

export async function addComment(
  db: Database,
  change: ShownChange,
  request: CommentRequest,
  by: string,
  idempotency?: Idempotency,
): Promise<Comment> {
  // The id follows from the key, so a repeated request finds its comment.
  const id = idempotency ? (await sha256(JSON.stringify(idempotency))).slice(0, 16) : randomHex(8);
  if (isClosed(change))
    throw problem('conflict', `Change ${called(change)} is ${change.state}, so no agent would read the comment.`);
  if (change.unsentComments >= CHANGE_LIMITS.unsentComments) {
    throw problem(
      'conflict',
      `A change can have ${CHANGE_LIMITS.unsentComments} unsent comments. Send them: bifrost revise ${shortId(change.id)}`,
    );
  }
  const { line = null, side = 'new', body } = request;
  const path = request.path?.replace(/^\.\//, '') ?? null;
  const file = line !== null && filesOf((await patchOfChange(db, change)) ?? '').find((each) => each.path === path);
  const code = file ? codeAround(file, line, side) : null;
  const comment = {
    id,
    changeId: change.id,
    path,
    line,
    side,
    body,
    code,
    by,
    onJobId: change.head.jobId,
    sentToJobId: null,
    createdAt: Date.now(),
  };
  await insertComment(db, comment);
  return commentRecord(comment);
}

/** Comments are stored without the coordinator, which is what open dashboards listen to. */
export function announceComments(cycle: Cycle): void {
  topicsOf(cycle).add('changes');
}

export async function removeComment(db: Database, change: ChangeRow, id: string): Promise<Comment> {
  const comment = (await commentsOn(db, change.id)).find((each) => each.id === id);
  if (!comment) throw problem('not_found', `Change ${shortId(change.id)} has no comment ${quoted(id)}.`);
  if (comment.sentToJobId)
    throw problem('conflict', `Job ${shortId(comment.sentToJobId)} has been given that comment already.`);
  await deleteUnsentComment(db, id);
  return commentRecord(comment);
}

function commentText({ path, line, side, body, code }: CommentRow, place: number): string {
  const at = line === null ? '' : `:${line}${side === 'old' ? ' (a line that you removed)' : ''}`;
  const indented = code?.replace(/^/gm, '    ');
  return [`${place + 1}. ${path === null ? 'On the whole change' : `${path}${at}`}`, indented, body]
    .filter(Boolean)
    .join('\n\n');
}

export function revisionPrompt(comments: CommentRow[], prompt: string | undefined): string {
  const opening =
    'A reviewer has commented on your change. Deal with each comment, then say what you did about it. Where the diff is quoted, ">" marks the line that is meant.';
  return [prompt, comments.length > 0 && opening, ...comments.map(commentText)].filter(Boolean).join('\n\n');
}

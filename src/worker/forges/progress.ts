// The one comment on an issue that follows its job.
import { isFinal } from '../../protocol/job-status.ts';
import { sha256 } from '../secrets.ts';
import { ForgeError, refusedWith } from './api/http.ts';
import { type LiveIssue, retireIssue, saveIssue } from './store.ts';
import type { Visit } from './visit.ts';
import { marked, progressText } from './wording.ts';

export const PROGRESS = 'progress';

/** Gives the comment's id. One that a person has deleted is posted again. */
async function write(visit: Visit, { number, postId }: LiveIssue['issue'], text: string): Promise<number> {
  const { api } = visit;
  const body = marked(PROGRESS, text);
  if (postId && !((await api.editPost(postId, body).catch(refusedWith(404))) instanceof ForgeError)) return postId;
  const post = await visit.postOnce(number, PROGRESS, text);
  if (post.body !== body) await api.editPost(post.id, body);
  return post.id;
}

export async function showProgress(visit: Visit, live: LiveIssue): Promise<void> {
  const { issue, job, change } = live;
  const text = progressText(live);
  const shown = await sha256(text);
  const written =
    shown === issue.shown ? issue.postId : await write(visit, issue, text).catch(refusedWith(301, 404, 410));
  const isGone = written instanceof ForgeError;
  const isOpen = change?.state === 'open' || change?.state === 'landing' || change?.pull?.shown?.state === 'open';
  const isOver = isGone || !job || (isFinal(job.status) && !isOpen);
  if (shown === issue.shown && !isOver) return;
  await visit.commit((cycle) => {
    const { forgeId, number } = issue;
    if (!isGone) cycle.write(saveIssue(cycle.db, { forgeId, number }, { postId: written, shown }));
    if (isOver) cycle.write(retireIssue(cycle.db, issue));
  });
}

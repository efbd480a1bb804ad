// A writer's go-ahead on an issue, by the label or a command, starts a job or steers the one that the issue has.
import { issueJobOf } from '../../protocol/forge-job.ts';
import { isFinal } from '../../protocol/job-status.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { Problem } from '../../protocol/problem.ts';
import { cutEnd } from '../../protocol/text.ts';
import { changesOf } from '../changes/book.ts';
import { isClosed } from '../changes/rules.ts';
import type { Cycle } from '../engine/cycle.ts';
import { jobsOf } from '../jobs/book.ts';
import { followUpOf } from '../jobs/descendants.ts';
import type { JobDraft } from '../jobs/new-job.ts';
import type { JobRow } from '../jobs/schema.ts';
import { createJob } from '../jobs/submit.ts';
import { say } from '../talk/messages.ts';
import type { Activity, Post } from './api/forge-api.ts';
import { PROGRESS } from './progress.ts';
import { commentsText, issuePrompt } from './prompts.ts';
import { commandIn, type IssueMetadata, isEdited, mayHaveChanged } from './rules.ts';
import type { ForgeRow, IssueRow } from './schema.ts';
import { asShown, isPartial } from './shown-text.ts';
import { issueRow, saveIssue } from './store.ts';
import type { Visit } from './visit.ts';
import { EDITED_COMMAND, editedIssue, MARK_START, PARTIAL_ISSUE } from './wording.ts';

/** Of the comments before a go-ahead, the agent gets the writers' among so many of the last. */
const COMMENTS_READ = 30;

interface GoAhead {
  actor: string;
  at: number;
  text?: string;
}

const personOn = ({ url }: ForgeRow, login: string): string => `${login}@${new URL(url).hostname}`;

/** Those that are new, oldest first, and what to note so that they are not new again. */
async function goAheadsOn(visit: Visit, { number, labels, comments }: Activity) {
  const { api, forge } = visit;
  const isLabel = (name?: string) => name?.toLowerCase() === forge.label.toLowerCase();
  const posts = comments > 0 ? await api.posts(number) : [];
  const events = labels.some(isLabel) ? await api.events(number) : [];
  const labelling = events.findLast(({ addedLabel }) => isLabel(addedLabel));
  const commands = posts.filter((post) => commandIn(post) !== undefined && post.createdAt >= forge.addedAt);
  if (!labelling && commands.length === 0) return undefined;

  const row = await visit.read((db) => issueRow(db, { forgeId: forge.id, number }));
  const fresh = commands.filter(({ id }) => id > (row?.lastPostId ?? 0));
  const isLabelled = labelling && labelling.id > (row?.lastEventId ?? 0);
  if (!isLabelled && fresh.length === 0) return undefined;

  const noted: Partial<IssueRow> = { lastEventId: isLabelled ? labelling.id : undefined, lastPostId: fresh.at(-1)?.id };
  const goAheads: GoAhead[] = [];
  // A plane that had this repository earlier has left its comment.
  const answeredAt = (!row && visit.ownPost(posts, PROGRESS)?.updatedAt) || 0;
  if (isLabelled && labelling.at > answeredAt && (await visit.canWrite(labelling.actor))) goAheads.push(labelling);
  for (const post of fresh) {
    if (!(await visit.canWrite(post.author))) continue;
    if (isEdited(post)) Object.assign(noted, { notice: EDITED_COMMAND, isLive: true });
    else goAheads.push({ actor: post.author, at: post.createdAt, text: commandIn(post) });
  }
  return { jobId: row?.jobId, posts, noted, goAheads: goAheads.sort((a, b) => a.at - b.at) };
}

/** Undefined if the issue may no longer be what the go-ahead was given for. */
async function draftFor(visit: Visit, number: number, posts: Post[], { actor, at }: GoAhead) {
  const { api, forge } = visit;
  // The text is read before its history, so that an edit in between shows.
  const issue = await api.issue(number);
  const [events, editedAt] = [await api.events(number), await api.editedAt(number)];
  const isByWriter = await visit.canWrite(issue.author);
  if (mayHaveChanged({ issue, events, posts, editedAt, isByWriter }, at)) return undefined;

  const comments: Post[] = [];
  for (const post of posts.filter(({ updatedAt }) => updatedAt <= at).slice(-COMMENTS_READ)) {
    const body = commandIn(post) ?? post.body;
    if (body && !body.startsWith(MARK_START) && (await visit.canWrite(post.author))) comments.push({ ...post, body });
  }
  const job = issueJobOf({ job: forge.job, cloneUrl: forge.remotes[0] ?? '' });
  const url = `${forge.url}/${forge.repo}/issues/${number}`;
  const body = await asShown(issue.body, isByWriter ? 'writer' : forge.kind);
  const draft = {
    ...job,
    payload: {
      ...job.payload,
      prompt: await issuePrompt(forge.repo, { ...issue, body }, comments, job.payload.prompt),
    },
    title: cutEnd(issue.title.replace(/\p{Cc}+/gu, ' ').trim() || `Issue ${number}`, LIMITS.titleChars),
    metadata: { issue: { forgeId: forge.id, number, url } } satisfies IssueMetadata,
    createdBy: personOn(forge, actor),
  } satisfies JobDraft;
  return { draft, notice: isPartial(body) ? PARTIAL_ISSUE : undefined };
}

/** The job that a go-ahead is for, unless that work is over and a new one should begin. */
async function jobToSteer(cycle: Cycle, jobId: string | null | undefined, hasText: boolean) {
  const jobs = jobsOf(cycle);
  const [job] = (await jobs.findAll(jobId ? [jobId] : [])).values();
  await changesOf(cycle).read(job?.changeId ? [job.changeId] : []);
  const change = changesOf(cycle).known(job?.changeId ?? null);
  if (change) return isClosed(change) ? undefined : jobs.find(change.jobIds.at(-1) ?? change.id);
  return job && (!isFinal(job.status) || (hasText && job.sessionId)) ? job : undefined;
}

async function steer(cycle: Cycle, job: JobRow, text: string, createdBy: string): Promise<JobRow> {
  if (!isFinal(job.status)) {
    if (text) await say(cycle, job.id, text);
    return job;
  }
  if (job.status === 'done' && !text) return job;
  const followUp = createJob(cycle, { ...followUpOf(job, { prompt: text || undefined }), title: job.title, createdBy });
  if (job.status !== 'done') jobsOf(cycle).change(job, { successorId: followUp.id });
  return followUp;
}

export async function takeIn(visit: Visit, issue: Activity): Promise<void> {
  const found = issue.isOpen && (await goAheadsOn(visit, issue));
  if (!found) return;
  const { forge } = visit;
  const { jobId, posts, noted, goAheads } = found;
  const key = { forgeId: forge.id, number: issue.number };
  const last = goAheads.at(-1);
  const { draft, notice } = (last && (await draftFor(visit, issue.number, posts, last))) ?? {};
  const text = await commentsText(goAheads.flatMap(({ actor, text }) => (text ? { author: actor, body: text } : [])));

  async function act(cycle: Cycle, { actor }: GoAhead): Promise<Partial<IssueRow>> {
    const steered = await jobToSteer(cycle, jobId, text !== '');
    const job = steered ? await steer(cycle, steered, text, personOn(forge, actor)) : draft && createJob(cycle, draft);
    if (!job) return { notice: editedIssue(forge.label) };
    return { jobId: job.id, notice: noted.notice ?? ((!steered && notice) || null) };
  }

  await visit.commit(async (cycle) => {
    const acted = await (last &&
      act(cycle, last).catch((error) => {
        if (error instanceof Problem) return { notice: `That could not be passed on. ${error.message}` };
        throw error;
      }));
    cycle.write(saveIssue(cycle.db, key, { ...noted, ...(acted && { ...acted, isLive: true }) }));
  });
}

// An agent may read changes, comment on them and have them revised. To land or discard one is for a person.
import { z } from 'zod';
import { CHANGE_STATES, type Change } from '../../protocol/change.ts';
import type { Job } from '../../protocol/job.ts';
import { filesOf } from '../../protocol/patch.ts';
import { worktreeOptions } from '../../protocol/work.ts';
import { printable } from '../output/terminal.ts';
import { bounded, jobSummary, REMARK_CHARS } from './job-summary.ts';
import { id, idempotencyKey, READS, text, tool } from './tool.ts';

const PATCH_CHARS = 24_000;
const MAX_LISTED = 50;

/** A follow-up keeps the job's `land`, so through it an agent's words would reach the target unread. */
export function refuseToLand({ payload }: Job): void {
  if (!worktreeOptions(payload.worktree)?.land) return;
  throw new Error('This job lands its work with no review, so only a person may follow it up. Submit a new job.');
}

const listEntry = ({
  id,
  title,
  state,
  branch,
  target,
  verified,
  finished,
  diffstat,
  conflictsWith,
  errorKind,
  pullRequest,
}: Change) => ({
  ...{ id, title: printable(title), state, branch, target, verified, finished, diffstat, conflictsWith },
  errorKind: errorKind ?? undefined,
  pullRequest: pullRequest ?? undefined,
});

const listChanges = tool({
  description: "List the branches that worktree jobs have made. By default those that wait for a person's review.",
  inputSchema: z.strictObject({
    state: z.array(z.enum(CHANGE_STATES)).optional(),
    limit: z.int().min(1).max(MAX_LISTED).default(20),
    cursor: text('The nextCursor of the page before.').optional(),
  }),
  annotations: READS,
  async run(client, filter) {
    const { changes, nextCursor } = await client.changes.page(filter);
    return { changes: changes.map(listEntry), nextCursor };
  },
});

const showChange = tool({
  description: `Read a change: its state, its unsent comments and its patch, ${PATCH_CHARS} characters at a time.`,
  inputSchema: z.strictObject({
    id,
    offset: z.int().nonnegative().describe('The nextOffset of the call before, for more of the patch.').default(0),
  }),
  annotations: READS,
  async run({ changes }, { id, offset }) {
    const [change, patch] = await Promise.all([changes.get(id), changes.diff(id)]);
    const end = offset + PATCH_CHARS;
    const part = { patch: patch.slice(offset, end), nextOffset: end < patch.length ? end : undefined };
    if (offset > 0) return part;
    const unsent = change.comments.filter(({ sentToJobId }) => !sentToJobId).slice(-MAX_LISTED);
    return {
      ...listEntry(change),
      why: bounded(change.why.summary, REMARK_CHARS),
      files: bounded(
        filesOf(patch)
          .map(({ path }) => path)
          .join('\n'),
        REMARK_CHARS,
      ),
      comments: unsent.map(({ path, line, body }) => ({ path, line, body: bounded(body, 300) })),
      ...part,
    };
  },
});

const commentOnChange = tool({
  description: 'Comment on a line of a change, or on all of it. Its agent gets the comments at the next revise_change.',
  inputSchema: z.strictObject({
    id,
    body: z.string(),
    path: text('A file of the patch.').optional(),
    line: z.int().positive().describe('By its number in the file after the change.').optional(),
    idempotencyKey: text('Repeating a call with the same key makes no second comment.').optional(),
  }),
  annotations: {},
  run: ({ changes }, { id, idempotencyKey, ...comment }) => changes.comment(id, comment, { idempotencyKey }),
});

const reviseChange = tool({
  description: "Send a change's unsent comments, and a prompt if given, to its agent as one follow-up job.",
  inputSchema: z.strictObject({ id, prompt: z.string().optional(), idempotencyKey }),
  annotations: {},
  async run(client, { id, prompt, idempotencyKey }) {
    refuseToLand(await client.jobs.get((await client.changes.get(id)).headJobId));
    return jobSummary(client, await client.changes.revise(id, { prompt }, { idempotencyKey }));
  },
});

export const CHANGE_TOOLS = {
  list_changes: listChanges,
  show_change: showChange,
  comment_on_change: commentOnChange,
  revise_change: reviseChange,
};

import {
  Change,
  ChangeDetail,
  ChangeFilter,
  ChangePage,
  Comment,
  CommentRequest,
  LandManyRequest,
  LandManyResult,
  LandRequest,
  ReviseRequest,
  SeenRequest,
} from '../../protocol/change.ts';
import { Job, Why } from '../../protocol/job.ts';
import { problem } from '../../protocol/problem.ts';
import { shellWord, shortId } from '../../protocol/text.ts';
import { type RouteContext, route } from '../http/route.ts';
import {
  cancelLanding,
  discardChange,
  landChange,
  landChanges,
  markSeen,
  restoreChange,
  reviseChange,
} from './commands.ts';
import { addComment, announceComments, commentRecord, removeComment } from './comments.ts';
import { changeIdOf, changeIdsOf, changeRecord, explainChange, listChanges, readChange } from './records.ts';
import { commentsOn, patchOfChange, shownChanges } from './store.ts';

const CHANGES = '/api/changes';
const CHANGE = `${CHANGES}/{id}` as const;

const view = { method: 'get', roles: ['admin', 'client'] } as const;
const action = { ...view, method: 'post' } as const;

type OnChange = RouteContext & { params: { id: string } };

/** The dashboard gives a change's own id, which needs no look at its jobs. */
async function find({ db, params }: OnChange) {
  const [change] = await shownChanges(db, [params.id]);
  return change ?? readChange(db, await changeIdOf(db, params.id));
}

/** Answers with the change as it is afterwards. */
async function actOn({ db, params }: OnChange, act: (id: string) => Promise<unknown>): Promise<Change> {
  const id = await changeIdOf(db, params.id);
  await act(id);
  return changeRecord(await readChange(db, id));
}

export const changeRoutes = [
  route(
    {
      ...view,
      paths: [CHANGES],
      summary: 'List changes: by default those still to land, in a good order',
      query: ChangeFilter.shape,
      result: ChangePage,
    },
    ({ db, query }) => listChanges(db, query),
  ),

  route(
    {
      ...action,
      paths: [`${CHANGES}/land`],
      summary: 'Land several changes, or all, as one batch',
      body: LandManyRequest,
      statuses: [202],
      result: LandManyResult,
    },
    async ({ db, coordinator, body: { ids: typed, all: _, ...how } }) => {
      const { ids, leftOut } = await coordinator.run(landChanges, typed && (await changeIdsOf(db, typed)), how);
      const rows = await shownChanges(db, ids);
      return { changes: rows.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id)).map(changeRecord), leftOut };
    },
  ),

  route(
    { ...view, paths: [CHANGE], summary: 'A change, by the id of any of its jobs', result: ChangeDetail },
    async (context) => {
      const { db, params } = context;
      const [change, commentsIfOwnId] = await Promise.all([find(context), commentsOn(db, params.id)]);
      const [why, comments] = await Promise.all([
        explainChange(context, change),
        change.id === params.id ? commentsIfOwnId : commentsOn(db, change.id),
      ]);
      return { ...changeRecord(change), why, comments: comments.map(commentRecord) };
    },
  ),

  route(
    {
      ...view,
      paths: [`${CHANGE}/why`],
      summary: 'Why a change is in its state, and what would move it on',
      result: Why,
    },
    async (context) => explainChange(context, await find(context)),
  ),

  route(
    { ...view, paths: [`${CHANGE}/diff`], summary: "A change's whole patch", result: 'text/plain' },
    async (context) => {
      const change = await find(context);
      const patch = await patchOfChange(context.db, change);
      if (patch !== undefined) return new Response(patch, { headers: { 'content-type': 'text/plain; charset=utf-8' } });
      const git = `git diff ${shellWord(`${change.target ?? 'HEAD'}...${change.commit}`)}`;
      throw problem(
        'not_found',
        `The plane does not have the diff of change ${shortId(change.id)}: it may have expired. On ${change.runnerName}, run: ${git}`,
      );
    },
  ),

  route(
    {
      ...action,
      paths: [`${CHANGE}/land`],
      summary: 'Put a change in the merge queue',
      body: LandRequest,
      statuses: [202],
      result: Change,
    },
    (context) => actOn(context, (id) => context.coordinator.run(landChange, id, context.body)),
  ),

  route(
    { ...action, method: 'delete', paths: [`${CHANGE}/land`], summary: "Cancel a change's landing", result: Change },
    (context) => actOn(context, (id) => context.coordinator.run(cancelLanding, id)),
  ),

  route(
    { ...action, paths: [`${CHANGE}/discard`], summary: "Remove a change's branch and worktree", result: Change },
    (context) => actOn(context, (id) => context.coordinator.run(discardChange, id)),
  ),

  route(
    { ...action, paths: [`${CHANGE}/restore`], summary: 'Bring a discarded change back', result: Change },
    (context) => actOn(context, (id) => context.coordinator.run(restoreChange, id)),
  ),

  route(
    {
      ...action,
      paths: [`${CHANGE}/comments`],
      summary: 'Comment on a change, a file or a line',
      body: CommentRequest,
      idempotent: true,
      statuses: [201],
      result: Comment,
    },
    async (context) => {
      const { db, body, caller, idempotency } = context;
      const comment = await addComment(db, await find(context), body, caller.name, idempotency);
      await context.coordinator.run(announceComments);
      return comment;
    },
  ),

  route(
    {
      ...action,
      method: 'delete',
      paths: [`${CHANGE}/comments/{comment}`],
      summary: 'Remove a comment that is still unsent',
      result: Comment,
    },
    async (context) => {
      const comment = await removeComment(context.db, await find(context), context.params.comment);
      await context.coordinator.run(announceComments);
      return comment;
    },
  ),

  route(
    {
      ...action,
      paths: [`${CHANGE}/revise`],
      summary: "Send the unsent comments to the change's agent, in a follow-up",
      body: ReviseRequest,
      idempotent: true,
      statuses: [201],
      result: Job,
    },
    async ({ db, coordinator, params, body, idempotency }) =>
      coordinator.run(reviseChange, await changeIdOf(db, params.id), body, idempotency),
  ),

  route(
    {
      ...action,
      paths: [`${CHANGE}/seen`],
      summary: 'Record a look at a change, or mark files as seen',
      body: SeenRequest,
      result: Change,
    },
    (context) => actOn(context, (id) => context.coordinator.run(markSeen, id, context.body)),
  ),
];

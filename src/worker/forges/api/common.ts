// Gitea's API began as a copy of GitHub's. This is what they still share.
import { z } from 'zod';
import { cutEnd } from '../../../protocol/text.ts';
import type { Check, ForgeApi, Pull } from './forge-api.ts';
import type { ForgeHttp } from './http.ts';

export const Text = z
  .string()
  .nullish()
  .transform((text) => text ?? '');
const Time = z.string().transform(Date.parse).pipe(z.number());
/** An account that has been deleted has none. */
export const Login = z
  .object({ login: z.string() })
  .nullish()
  .transform((user) => user?.login ?? '');
export const listOf = <Item>(item: z.ZodType<Item>) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

const IssueFields = z.object({
  number: z.int(),
  state: z.string(),
  title: Text,
  body: Text,
  user: Login,
  labels: listOf(z.union([z.string(), z.object({ name: Text }).transform(({ name }) => name)])),
  comments: z.int(),
  pull_request: z.unknown().optional(),
  updated_at: Time,
});

const activityOf = ({ number, state, labels, comments, pull_request, updated_at }: z.output<typeof IssueFields>) => ({
  ...{ number, labels, comments },
  ...{ isPull: Boolean(pull_request), isOpen: state === 'open', updatedAt: updated_at },
});
export const Activities = listOf(IssueFields.transform(activityOf));

export const Posted = z
  .object({ id: z.int(), user: Login, body: Text, created_at: Time, updated_at: Time })
  .transform(({ id, user, body, created_at, updated_at }) => ({
    ...{ id, body },
    ...{ author: user, createdAt: created_at, updatedAt: updated_at },
  }));

export const EventFields = z.object({ id: z.int(), created_at: Time, label: z.object({ name: Text }).nullish() });

const PullFields = z.object({
  number: z.int(),
  html_url: z.url({ protocol: /^https?$/ }),
  state: z.string(),
  merged: z.boolean(),
  draft: z.boolean().optional(),
  mergeable: z.boolean().nullish(),
  mergeable_state: z.string().optional(),
  merge_commit_sha: z.string().nullish(),
  head: z.object({ sha: z.string() }),
  base: z.object({ ref: z.string(), sha: z.string() }),
  updated_at: Time,
});
type Mergeability = (pull: z.output<typeof PullFields>) => Pull['mergeability'];

export const ListedPulls = listOf(
  z
    .object({
      number: z.int(),
      html_url: PullFields.shape.html_url,
      state: z.string(),
      user: Login,
      body: Text,
      head: z.object({ ref: z.string(), repo: z.object({ id: z.int() }).nullish() }),
      base: z.object({ ref: z.string(), repo: z.object({ id: z.int() }) }),
    })
    .transform(({ number, html_url, state, user, body, head, base }) => ({
      ...{ number, body, url: html_url, author: user, base: base.ref, isOpen: state === 'open' },
      branch: head.repo?.id === base.repo.id ? head.ref : undefined,
    })),
);

export const Reviews = listOf(
  z.object({
    id: z.int(),
    user: Login,
    body: Text,
    state: z.string(),
    dismissed: z.boolean().optional(),
    comments_count: z.int().optional(),
  }),
);
type Review = z.output<typeof Reviews>[number];

export const stands = ({ state, dismissed }: Review): boolean => !dismissed && !/^(PENDING|DISMISSED)$/.test(state);

export const textsOf = (reviews: Review[]) =>
  reviews.flatMap(({ id, user, body, state }) =>
    state !== 'APPROVED' && body.trim() ? { key: `review-${id}`, author: user, body } : [],
  );

/** A check that was cancelled, or waits for an approval, has found nothing that an agent could mend. */
export function checkOf(name: string, verdict: string, summary: string, url: string, jobId?: number): Check {
  if (/^(failure|error|timed_out)$/.test(verdict))
    return { name, state: 'failure', summary: cutEnd(summary, 2000), url, jobId };
  return {
    name,
    state: /^(success|neutral|skipped|warning)$/.test(verdict) ? 'success' : 'pending',
    summary: '',
    url: '',
  };
}

/** Gitea calls a status's state its `status`. */
export const Statuses = z
  .object({
    statuses: listOf(z.object({ context: Text, state: Text, status: Text, description: Text, target_url: Text })),
  })
  .transform(({ statuses }) =>
    statuses.map((each) => checkOf(each.context, each.state || each.status, each.description, each.target_url)),
  );

/** `root` is the API's address, and `repo` that of the repository in it. */
export function commonApi(http: ForgeHttp, root: string, repo: string, mergeability: Mergeability) {
  const Pulled = PullFields.transform(
    (pull): Pull => ({
      number: pull.number,
      url: pull.html_url,
      state: pull.merged ? 'merged' : pull.state === 'open' ? 'open' : 'closed',
      head: pull.head.sha,
      base: pull.base.ref,
      baseCommit: pull.base.sha,
      mergeability: pull.draft ? 'draft' : mergeability(pull),
      mergeCommit: (pull.merged && pull.merge_commit_sha) || null,
      updatedAt: pull.updated_at,
    }),
  );
  const Repository = z.object({
    full_name: z.string(),
    clone_url: z.string(),
    ssh_url: z.string(),
    default_branch: z.string(),
    permissions: z.object({ push: z.boolean() }).optional(),
  });
  const Issue = IssueFields.transform((issue) => ({
    ...activityOf(issue),
    ...{ title: issue.title, body: issue.body, author: issue.user },
  }));
  return {
    account: async () => (await http.get(`${root}/user`, z.object({ login: z.string() }))).login,
    async repository() {
      const { full_name, clone_url, ssh_url, default_branch, permissions } = await http.get(repo, Repository);
      const canPush = permissions?.push ?? true;
      return { name: full_name, remotes: [clone_url, ssh_url], defaultBranch: default_branch, canPush };
    },
    issue: (number) => http.get(`${repo}/issues/${number}`, Issue),
    post: (number, body) => http.send('POST', `${repo}/issues/${number}/comments`, { body }, Posted),
    editPost: async (id, body) => void (await http.send('PATCH', `${repo}/issues/comments/${id}`, { body }, z.any())),
    pull: (number, memo) => http.get(`${repo}/pulls/${number}`, Pulled, memo),
    openPull: (pull) => http.send('POST', `${repo}/pulls`, pull, Pulled),
    editPull: async (number, edit) => void (await http.send('PATCH', `${repo}/pulls/${number}`, edit, z.any())),
  } satisfies Partial<ForgeApi>;
}

export const isWriting = (access = ''): boolean => /^(write|admin|owner)$/.test(access);

export async function hasWriteRole(http: ForgeHttp, repo: string, login: string): Promise<boolean> {
  const url = `${repo}/collaborators/${encodeURIComponent(login)}/permission`;
  return isWriting((await http.get(url, z.object({ permission: z.string() }))).permission);
}

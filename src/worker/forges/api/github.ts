import { z } from 'zod';
import {
  Activities,
  checkOf,
  commonApi,
  EventFields,
  hasWriteRole,
  ListedPulls,
  Login,
  listOf,
  Posted,
  Reviews,
  Statuses,
  stands,
  Text,
  textsOf,
} from './common.ts';
import type { ForgeApi } from './forge-api.ts';
import { ForgeError, type ForgeHttp, refusedWith } from './http.ts';

const PAGE = 'per_page=100';

/** The REST API does not tell when an issue's text was edited. */
export const EDITED_AT_QUERY =
  'query ($owner: String!, $name: String!, $number: Int!) { repository(owner: $owner, name: $name) { issue(number: $number) { lastEditedAt } } }';
const EditedAt = z
  .object({ data: z.object({ repository: z.object({ issue: z.object({ lastEditedAt: z.string().nullable() }) }) }) })
  .transform(({ data }) => Date.parse(data.repository.issue.lastEditedAt ?? '') || 0)
  .optional()
  .catch(undefined);

const Events = listOf(
  EventFields.extend({ event: z.string(), actor: Login }).transform(({ id, event, actor, label, created_at }) => ({
    ...{ id, actor, at: created_at },
    addedLabel: event === 'labeled' ? label?.name : undefined,
    isRenaming: event === 'renamed',
  })),
);

const LineComments = listOf(
  z.object({
    id: z.int(),
    pull_request_review_id: z.int().nullable(),
    user: Login,
    body: Text,
    path: z.string(),
    line: z.int().nullish(),
    original_line: z.int().nullish(),
    side: z.string().nullish(),
    diff_hunk: Text,
  }),
);

const CheckRuns = z
  .object({
    check_runs: listOf(
      z.object({
        id: z.int(),
        name: z.string(),
        conclusion: Text,
        html_url: Text,
        output: z.object({ title: Text, summary: Text, text: Text }),
        app: z.object({ slug: Text }).nullish(),
      }),
    ),
  })
  .transform(({ check_runs }) =>
    check_runs.map(({ id, name, conclusion, html_url, output, app }) => {
      const summary = [output.title, output.summary, output.text].filter(Boolean).join('\n');
      // A job of GitHub Actions has the id of its check run.
      return checkOf(name, conclusion, summary, html_url, app?.slug === 'github-actions' ? id : undefined);
    }),
  );

function addressesOf(url: string): { root: string; graphql: string } {
  const { hostname } = new URL(url);
  const root = `https://api.${hostname}`;
  const isHosted = hostname === 'github.com' || hostname.endsWith('.ghe.com');
  return isHosted ? { root, graphql: `${root}/graphql` } : { root: `${url}/api/v3`, graphql: `${url}/api/graphql` };
}

export function github(http: ForgeHttp, url: string, fullName: string): ForgeApi {
  const { root, graphql } = addressesOf(url);
  const repo = `${root}/repos/${fullName}`;
  const [owner, name] = fullName.split('/');
  return {
    ...commonApi(http, root, repo, ({ mergeable, mergeable_state = '' }) => {
      if (typeof mergeable !== 'boolean') return 'unknown';
      // GitHub would let an admin's token merge in spite of the branch's rules.
      return !mergeable ? 'conflict' : /^(blocked|behind)$/.test(mergeable_state) ? 'ruled_out' : 'clean';
    }),

    canWrite: async (login) => (await hasWriteRole(http, repo, login).catch(refusedWith(404))) === true,

    activity: (filter, memo) =>
      http.pages(`${repo}/issues?sort=created&${new URLSearchParams(filter)}&${PAGE}`, Activities, memo),

    events: (number) => http.pages(`${repo}/issues/${number}/events?${PAGE}`, Events),

    async editedAt(number) {
      const query = { query: EDITED_AT_QUERY, variables: { owner, name, number } };
      const told = await http.send('POST', graphql, query, EditedAt).catch(refusedWith(403, 404));
      return told instanceof ForgeError ? undefined : told;
    },

    posts: (number) => http.pages(`${repo}/issues/${number}/comments?${PAGE}`, listOf(Posted)),

    pullsFrom: (branch) =>
      http.pages(`${repo}/pulls?state=all&head=${encodeURIComponent(`${owner}:${branch}`)}&${PAGE}`, ListedPulls),

    async merge(number, merge_method, sha) {
      await http.send('PUT', `${repo}/pulls/${number}/merge`, { merge_method, sha }, z.any());
    },

    async remarks(number) {
      const reviews = await http.pages(`${repo}/pulls/${number}/reviews?${PAGE}`, Reviews);
      const comments = await http.pages(`${repo}/pulls/${number}/comments?${PAGE}`, LineComments);
      const standing = new Set([null, ...reviews.filter(stands).map(({ id }) => id)]);
      return [
        ...textsOf(reviews.filter(stands)),
        ...comments
          .filter(({ pull_request_review_id }) => standing.has(pull_request_review_id))
          .map(({ id, user, body, path, line, original_line, side, diff_hunk }) => ({
            ...{ key: `line-${id}`, author: user, body, path, line: line ?? original_line, hunk: diff_hunk },
            side: side === 'LEFT' ? ('old' as const) : ('new' as const),
          })),
      ];
    },

    checks: async (commit, memo) => [
      ...(await http.pages(`${repo}/commits/${commit}/status?${PAGE}`, Statuses, memo)),
      ...(await http.pages(`${repo}/commits/${commit}/check-runs?${PAGE}`, CheckRuns, memo)),
    ],

    log: async ({ jobId }) => (jobId ? http.logEnd(`${repo}/actions/jobs/${jobId}/logs`) : undefined),
  };
}

// Gitea, and Forgejo, which has the same API.
import { z } from 'zod';
import {
  Activities,
  commonApi,
  EventFields,
  hasWriteRole,
  isWriting,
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
import type { ForgeApi, Remark } from './forge-api.ts';
import { ForgeError, type ForgeHttp, refusedWith } from './http.ts';

const PAGE = 'limit=50';

const Timeline = listOf(
  EventFields.extend({ type: z.string(), user: Login, body: Text }).transform(
    ({ id, type, user, body, label, created_at }) => ({
      ...{ id, actor: user, at: created_at },
      addedLabel: type === 'label' && body === '1' ? label?.name : undefined,
      isRenaming: type === 'change_title',
    }),
  ),
);

const LineComments = listOf(
  z
    .object({
      id: z.int(),
      user: Login,
      body: Text,
      path: z.string(),
      position: z.int(),
      original_position: z.int(),
      diff_hunk: Text,
    })
    .transform(
      ({ id, user, body, path, position, original_position, diff_hunk }): Remark => ({
        ...{ key: `line-${id}`, author: user, body, path, hunk: diff_hunk },
        line: position || original_position || null,
        side: position || !original_position ? 'new' : 'old',
      }),
    ),
);

const Teams = listOf(
  z
    .object({ id: z.int(), permission: Text, units_map: z.record(z.string(), z.string()).nullish() })
    .transform(({ id, permission, units_map }) => ({
      id,
      writes: isWriting(units_map?.['repo.code']),
      givesRole: isWriting(permission),
    })),
);
const Runs = z.object({ workflow_runs: listOf(z.object({ id: z.int() })) });
const Jobs = z.object({ jobs: listOf(z.object({ id: z.int(), html_url: Text })) });

export function gitea(http: ForgeHttp, url: string, fullName: string): ForgeApi {
  const root = `${url}/api/v1`;
  const repo = `${root}/repos/${fullName}`;

  /**
   * Only a repository's admin may ask for a role, and a role leaves out what most teams may do. Issues can be assigned to
   * all who write, and to teams that read. Where that leaves a doubt, it throws the refusal that keeps it from knowing.
   */
  async function isAssignableWriter(login: string, roleRefusal?: ForgeError): Promise<boolean> {
    if (!(await http.get(`${repo}/assignees`, listOf(Login))).includes(login)) return false;
    const teams = await http.get(`${repo}/teams`, Teams).catch(refusedWith(405));
    if (teams instanceof ForgeError) return roleRefusal !== undefined;
    if (teams.every(({ writes }) => writes)) return true;
    let doubt = roleRefusal;
    for (const { id } of teams.filter(({ writes, givesRole }) => writes && !givesRole)) {
      const members = await http
        .pages(`${root}/teams/${id}/members?${PAGE}`, listOf(Login), undefined, true)
        .catch(refusedWith(403, 404));
      // To an outsider Gitea answers 404, which would pass for an issue that is gone.
      if (members instanceof ForgeError) doubt ??= new ForgeError('access', members.message, 403);
      else if (members.includes(login)) return true;
    }
    if (doubt) throw doubt;
    return false;
  }

  return {
    ...commonApi(http, root, repo, ({ mergeable }) => (mergeable ? 'clean' : 'doubtful')),

    async canWrite(login) {
      const answer = await hasWriteRole(http, repo, login).catch(refusedWith(403, 404));
      if (answer instanceof ForgeError) return answer.status === 403 && isAssignableWriter(login, answer);
      return answer || isAssignableWriter(login);
    },

    activity: (filter, memo) => http.pages(`${repo}/issues?${new URLSearchParams(filter)}&${PAGE}`, Activities, memo),

    events: (number) => http.pages(`${repo}/issues/${number}/timeline?${PAGE}`, Timeline, undefined, true),

    editedAt: async () => undefined,

    posts: (number) => http.get(`${repo}/issues/${number}/comments`, listOf(Posted)),

    pullsFrom: async (branch) =>
      [
        ...(await http.pages(`${repo}/pulls?state=open&${PAGE}`, ListedPulls)),
        ...(await http.get(`${repo}/pulls?state=closed&sort=recentupdate&${PAGE}`, ListedPulls)),
      ].filter((pull) => pull.branch === branch),

    async merge(number, Do, head_commit_id) {
      await http.send('POST', `${repo}/pulls/${number}/merge`, { Do, head_commit_id }, z.any());
    },

    async remarks(number) {
      const path = `${repo}/pulls/${number}/reviews`;
      const remarks: Remark[] = [];
      for (const review of (await http.pages(`${path}?${PAGE}`, Reviews, undefined, true)).filter(stands)) {
        const comments = review.comments_count ? await http.get(`${path}/${review.id}/comments`, LineComments) : [];
        remarks.push(...textsOf([review]), ...comments);
      }
      return remarks;
    },

    checks: (commit, memo) => http.pages(`${repo}/commits/${commit}/status?${PAGE}`, Statuses, memo, true),

    /** A status that Gitea Actions has set links to the page of its job. */
    async log({ url: page }, commit) {
      if (!/\/actions\/runs\/\d+\/jobs\/\d+$/.test(page)) return undefined;
      for (const run of (await http.get(`${repo}/actions/runs?head_sha=${commit}&${PAGE}`, Runs)).workflow_runs) {
        const { jobs } = await http.get(`${repo}/actions/runs/${run.id}/jobs?${PAGE}`, Jobs);
        const job = jobs.find(({ html_url }) => html_url.endsWith(page));
        if (job) return http.logEnd(`${repo}/actions/jobs/${job.id}/logs`);
      }
      return undefined;
    },
  };
}

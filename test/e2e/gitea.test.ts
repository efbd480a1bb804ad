// What the plane reads of a real Gitea whose pages hold two items, with the least token that the manual asks for.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connect } from '../../src/worker/forges/api/connect.ts';
import { Memo } from '../../src/worker/forges/api/http.ts';
import { startGitea } from '../fakes/gitea.ts';

const SCOPES = ['write:repository', 'write:issue', 'read:user'];
const FIVE = [1, 2, 3, 4, 5];

let gitea: Awaited<ReturnType<typeof startGitea>>;
let [ada, bot]: Awaited<ReturnType<typeof gitea.addUser>>[] = [];
let tokens = 0;

beforeAll(async () => {
  gitea = await startGitea({ pageSize: 2 });
  [ada, bot] = await Promise.all(['ada', 'bot', 'tom', 'rita', 'eve'].map(gitea.addUser));
});
afterAll(() => gitea?.close());

const apiOf = async (user, repo, scopes = SCOPES) =>
  connect({ kind: 'gitea', url: gitea.url, repo }, await user.newToken(`token-${++tokens}`, scopes)).api;

test('issues, events, comments, pull requests, reviews and checks are read past their first page', async () => {
  const { repo, path } = await ada.addRepository('paged');
  const api = await apiOf(ada, repo);
  const post = (rest, body) => ada.api('POST', path + rest, body);
  const labels = [];
  for (const name of ['bifrost', 'a', 'b', 'c', 'd'])
    labels.push((await post('/labels', { name, color: '#0000ff' })).id);
  for (const n of FIVE) await post('/issues', { title: `Issue ${n}`, labels: n === 1 ? labels : [labels[0]] });
  for (const n of FIVE) await api.post(1, `Comment ${n}`);
  const numbers = async (filter) => (await api.activity(filter)).map(({ number }) => number).sort();
  expect(await numbers({ state: 'all', since: '2020-01-01T00:00:00Z' })).toEqual(FIVE);
  expect(await numbers({ state: 'open', labels: 'bifrost' })).toEqual(FIVE);
  const added = (await api.events(1)).flatMap(({ addedLabel }) => addedLabel ?? []);
  expect(added.sort()).toEqual(['a', 'b', 'bifrost', 'c', 'd']);
  expect((await api.posts(1)).map(({ body }) => body)).toEqual(FIVE.map((n) => `Comment ${n}`));

  const pulls = [];
  for (const head of ['first', 'second', 'third']) {
    await post(`/contents/${head}`, { content: btoa('line\n'), new_branch: head });
    pulls.push(await api.openPull({ head, base: 'main', title: head, body: '' }));
  }
  const [{ number, head }] = pulls;
  expect(await api.pullsFrom('first')).toMatchObject([{ number, author: 'ada', base: 'main', url: pulls[0].url }]);
  const again = (base) => api.openPull({ head: 'first', base, title: 'Again', body: '' });
  await expect(again('main')).rejects.toMatchObject({ status: 409 });
  expect(await again('second')).toMatchObject({ base: 'second' });
  const comments = FIVE.map((n) => ({ path: 'first', new_position: 1, body: `Line ${n}` }));
  await post(`/pulls/${number}/reviews`, { event: 'COMMENT', comments });
  for (const n of FIVE) {
    await post(`/pulls/${number}/reviews`, { event: 'COMMENT', body: `Review ${n}` });
    await post(`/statuses/${head}`, { context: `check ${n}`, state: 'failure' });
  }
  const remarks = (await api.remarks(number)).map(({ body }) => body);
  expect(remarks.sort()).toEqual(['Line', 'Review'].flatMap((kind) => FIVE.map((n) => `${kind} ${n}`)));
  const checks = (await api.checks(head, new Memo())).map(({ name }) => name);
  expect(checks.sort()).toEqual(FIVE.map((n) => `check ${n}`));
});

test("in an organization's repository a team that writes counts, a reader never does, and a doubt is named", async () => {
  await ada.api('POST', '/orgs', { username: 'acme' });
  await ada.api('POST', '/orgs/acme/repos', { name: 'shop', private: true, auto_init: true });
  const share = (login, permission) => ada.api('PUT', `/repos/acme/shop/collaborators/${login}`, { permission });
  const join = ({ id }, login) => ada.api('PUT', `/teams/${id}/members/${login}`);
  const addTeam = (name, code) =>
    ada.api('POST', '/orgs/acme/teams', {
      ...{ name, permission: 'read', includes_all_repositories: true },
      units_map: { 'repo.code': code, 'repo.issues': 'write', 'repo.pulls': code },
    });
  async function verdicts(user, scopes?) {
    const api = await apiOf(user, 'acme/shop', scopes);
    return Promise.all(['ada', 'tom', 'rita', 'eve'].map((login) => api.canWrite(login).catch(({ kind }) => kind)));
  }
  const withTeams = [...SCOPES, 'read:organization'];

  const developers = await addTeam('developers', 'write');
  await join(developers, 'tom');
  await share('eve', 'read');
  for (const role of ['write', 'admin']) {
    await share('bot', role);
    expect(await verdicts(bot), role).toEqual([true, true, false, false]);
  }

  await join(await addTeam('support', 'read'), 'rita');
  expect(await verdicts(bot, withTeams)).toEqual([true, 'access', 'access', false]);
  expect(await verdicts(ada)).toEqual([true, 'access', 'access', false]);
  expect(await verdicts(ada, withTeams)).toEqual([true, true, false, false]);
  for (const login of ['ada', 'bot']) await join(developers, login);
  expect(await verdicts(bot, withTeams)).toEqual([true, true, false, false]);
});

// The whole way from an issue to a merge, with a real Gitea, real git and the built program.
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { gitRepository } from '../fakes/git-repository.ts';
import { startGitea } from '../fakes/gitea.ts';
import { like, useFleet } from './fleet.ts';
import { until } from './harness.ts';

const fleet = useFleet({ BIFROST_FORGE_SECONDS: '0.5' });
let gitea: Awaited<ReturnType<typeof startGitea>>;
let [ada, bot, eve]: Awaited<ReturnType<typeof gitea.addUser>>[] = [];
let repositories = 0;

beforeAll(async () => {
  gitea = await startGitea();
  [ada, bot, eve] = await Promise.all(['ada', 'bot', 'eve'].map(gitea.addUser));
});
afterAll(() => gitea?.close());

const polled = (read) => expect.poll(read, { interval: 200 });

/** Ada's repository, where the bot may write and Eve may read, with a runner that may clone it. */
async function project() {
  const { url, path, repo } = await ada.addRepository(`shop-${++repositories}`);
  await ada.api('PUT', `${path}/collaborators/bot`, { permission: 'write' });
  await ada.api('PUT', `${path}/collaborators/eve`, { permission: 'read' });
  const label = await ada.api('POST', `${path}/labels`, { name: 'bifrost', color: '#0000ff' });
  const machine = await fleet.machine({ env: { BIFROST_REPOS: url } });
  ada.logInGit(machine.agents.environment.HOME);
  const person = gitRepository(fleet.sandbox.newFolder(`person-${repositories}`));
  person.git('remote', 'add', 'origin', url.replace('//', `//ada:${ada.token}@`));
  const { client, url: BIFROST_URL, token: BIFROST_TOKEN } = fleet.plane;
  const bifrost = (args, stdin?) => fleet.sandbox.bifrost(args, { env: { BIFROST_URL, BIFROST_TOKEN }, stdin });
  const get = (rest) => ada.api('GET', path + rest);
  return {
    ...machine,
    ...{ url, path, repo, person, bifrost, get },
    async connect(token = bot.token, flags = ['--no-sandbox', '--backend', 'claude', '--verify', 'test ! -e broken']) {
      const added = await bifrost(['forge', 'add', url, '--kind', 'gitea', '--json', ...flags], `${token}\n`);
      expect(added.exitCode, added.stderr).toBe(0);
      const forge = JSON.parse(added.stdout);
      onTestFinished(() => fleet.plane.client.forges.remove(forge.id).catch(() => {}));
      return forge;
    },
    label: (number) => ada.api('POST', `${path}/issues/${number}/labels`, { labels: [label.id] }),
    comments: async (number) => (await get(`/issues/${number}/comments`)).map(({ body }) => body),
    jobs: async () => (await fleet.plane.client.jobs.page({ runner: machine.name })).jobs.toReversed(),
    fileOn(branch, file) {
      person.git('fetch', '--prune');
      return person.filesOf(`origin/${branch}`).includes(file) && person.git('show', `origin/${branch}:${file}`);
    },
    push(branch, files) {
      person.git('fetch', '--prune');
      person.git('checkout', '--detach', `origin/${branch}`);
      const commit = person.commit(files);
      person.git('push', 'origin', `HEAD:refs/heads/${branch}`);
      return commit;
    },
    /** Waits until the change is at rest with so many jobs, and the forge has its commit. */
    atRest: (id, jobCount) =>
      until(`job ${jobCount} of the change`, async () => {
        const change = await client.changes.get(id).catch(() => undefined);
        if (!change?.pullRequest || change.activeJobId || change.jobIds.length < jobCount) return undefined;
        return (await get(`/pulls/${change.pullRequest.number}`)).head.sha === change.commit && change;
      }),
  };
}

test('a labelled issue becomes a pull request, which deals with its feedback and is merged within the rules', async () => {
  const { connect, label, comments, jobs, atRest, get, path, push, fileOn, bifrost, repo, person } = await project();
  const { changes } = fleet.plane.client;
  await connect(await bot.newToken('least', ['write:repository', 'write:issue', 'read:user']));
  const rules = { enable_status_check: true, status_check_contexts: ['ci'], required_approvals: 1 };
  await ada.api('POST', `${path}/branch_protections`, { rule_name: 'main', enable_push: true, ...rules });
  const steps = [
    '@write greeting hello',
    '@sh git add -A && git -c user.name=A -c user.email=a@example.com commit -qm "Greet, fixes #2 for @eve"',
    '@say I greeted. Closes #2, thanks @eve',
  ];
  await eve.api('POST', `${path}/issues`, { title: 'Greet people, and close #2', body: steps.join('\r\n') });
  await eve.api('POST', `${path}/issues`, { title: 'Another', body: '@write mine' });
  await eve.api('POST', `${path}/issues/2/comments`, { body: '/bifrost do it' });
  // Gitea cannot tell a stranger's edit from its own late stamp on a label, so the go-ahead is given until it counts.
  const { id } = await until('the job', async () => {
    await label(1);
    const comment = await until('the comment', async () => (await comments(1))[0]);
    if (comment.includes('edited')) await ada.api('POST', `${path}/issues/1/comments`, { body: '/bifrost' });
    return (await jobs())[0];
  });

  const { branch, commit } = await atRest(id, 1);
  const pull = await get('/pulls/3');
  expect(pull).toMatchObject({ user: { login: 'bot' }, base: { ref: 'main' }, head: { ref: branch } });
  expect(pull.body).toMatch(/Closes #1\n[\s\S]*I greeted[\s\S]*This passed:\s+> test ! -e broken[\s\S]*Cost: \$/);
  await polled(() => comments(1)).toContainEqual(like(/Pull request #3: open/));

  const report = (sha, state, description = '') =>
    ada.api('POST', `${path}/statuses/${sha}`, { context: 'ci', state, description });
  await report(commit, 'failure', '@write mended yes');
  await atRest(id, 2);
  expect(fileOn(branch, 'mended')).toBe('yes');

  const theirs = push(branch, { theirs: 'kept' });
  const review = (body) => [{ path: 'greeting', new_position: 1, body }];
  await eve.api('POST', `${path}/pulls/3/reviews`, { event: 'COMMENT', comments: review('@write evil') });
  await ada.api('POST', `${path}/pulls/3/reviews`, {
    event: 'COMMENT',
    comments: review('@write greeting good day\n@say I made it polite.'),
  });
  const reviewed = await atRest(id, 3);
  expect((await fleet.jobs.get(reviewed.jobIds[2])).payload.prompt).toMatch(/ada on greeting:1\s+```[^`]*\+hello/);
  expect(['greeting', 'theirs', 'evil'].map((file) => fileOn(branch, file))).toEqual(['good day', 'kept', false]);
  await polled(() => comments(3)).toEqual([like(/> I made it polite/)]);

  push('main', { mended: 'otherwise\n' });
  const mending = await until('the mending', async () => (await changes.get(id)).jobIds[3]);
  expect((await fleet.jobs.get(mending)).payload.prompt).toMatch(/conflicts with main/);
  // The fake agent cannot resolve a conflict unasked, so a person is told, and tells it how.
  await polled(async () => (await changes.get(id)).pullRequest.needsPerson).toMatch(/failed, so conflicts/);
  expect((await bifrost(['inbox'])).stdout).toMatch(/failed, so conflicts/);
  await ada.api('POST', `${path}/issues/3/comments`, { body: '/bifrost\n@write mended otherwise' });
  const ready = await atRest(id, 5);
  await report(ready.commit, 'success');
  await polled(async () => (await changes.get(id)).pullRequest).toMatchObject({ checks: 'success', needsPerson: null });

  expect((await bifrost(['land', id, '--wait'])).exitCode).toBe(1);
  expect(await changes.get(id)).toMatchObject({ state: 'open', errorKind: 'blocked', error: like(/approvals/) });
  await ada.api('POST', `${path}/pulls/3/reviews`, { event: 'APPROVED', body: 'Thank you' });
  expect((await bifrost(['land', id, '--wait'])).exitCode).toBe(0);
  const { merge_commit_sha: landedCommit } = await get('/pulls/3');
  expect(await changes.get(id)).toMatchObject({ state: 'landed', landedCommit });
  expect(fileOn('main', 'greeting')).toBe('good day');
  expect(person.git('rev-list', 'origin/main')).toContain(theirs);

  await polled(async () => (await get('/issues/1')).state).toBe('closed');
  await polled(async () => (await comments(1)).filter((body) => body.includes('Bifrost:'))).toEqual([
    like(/#3: merged/),
  ]);
  expect((await get('/issues/2/timeline')).map(({ type }) => type)).toEqual(['comment']);
  const sessions = (await jobs()).map(({ sessionId }) => sessionId);
  expect(sessions).toEqual(Array(5).fill(sessions[0]));
  expect((await bifrost(['forge', 'remove', repo])).exitCode).toBe(0);
});

test('stacked changes target their parent, and each side follows the other in closing, reopening and merging', async () => {
  const { connect, submit, url, bifrost, get, path, atRest, person } = await project();
  const { changes } = fleet.plane.client;
  const inClone = { cwd: undefined, repo: url };
  const commit = '@sh git add -A && git -c user.name=A -c user.email=a@example.com commit -qm "Fixes #7"';
  const parent = await fleet.reaches(await submit(['@write a', commit], inClone), { status: 'done' });
  const child = await submit(['@write b'], { ...inClone, worktree: { base: parent.branch } });
  const { branch } = await fleet.reaches(child, { status: 'done' });
  expect(await bifrost(['pr', child.id])).toMatchObject({ exitCode: 1, stderr: like(/bifrost forge add/) });

  await connect();
  expect((await bifrost(['pr', child.id])).exitCode).toBe(0);
  await atRest(child.id, 1);
  expect([await get('/pulls/1'), await get('/pulls/2')]).toMatchObject([
    { head: { ref: parent.branch }, base: { ref: 'main' } },
    { head: { ref: branch }, base: { ref: parent.branch }, changed_files: 1 },
  ]);
  person.git('fetch');
  expect(person.git('log', '--format=%B', `origin/${branch}`)).toContain('Fixes #\u200b7');

  const stateHere = () => polled(async () => (await changes.get(child.id)).state);
  const stateThere = () => polled(async () => (await get('/pulls/2')).state);
  await ada.api('PATCH', `${path}/pulls/2`, { state: 'closed' });
  await stateHere().toBe('discarded');
  await ada.api('PATCH', `${path}/pulls/2`, { state: 'open' });
  await stateHere().toBe('open');
  await changes.discard(child.id);
  await stateThere().toBe('closed');
  await changes.restore(child.id);
  await stateThere().toBe('open');

  await ada.api('POST', `${path}/pulls/1/merge`, { Do: 'merge' });
  await polled(async () => (await get('/pulls/2')).base.ref).toBe('main');
  expect(await changes.get(parent.id)).toMatchObject({ state: 'landed', pullRequest: { state: 'merged' } });
  expect((await bifrost(['land', child.id, '--method', 'squash', '--wait'])).exitCode).toBe(0);
  person.git('fetch');
  expect(person.filesOf('origin/main')).toEqual(['README.md', 'a', 'b']);
});

test("a revoked token is named, an edit after the go-ahead does not count, and Gitea's webhook is taken", async () => {
  const { connect, label, comments, jobs, path, bifrost, get, atRest } = await project();
  await connect(await bot.newToken('short-lived'));
  await bot.revokeToken('short-lived');
  await polled(async () => (await fleet.plane.client.forges.list())[0].errorKind).toBe('token');
  expect(await bifrost(['doctor'])).toMatchObject({ exitCode: 1, stdout: like(/has expired, was revoked/) });
  expect((await bifrost(['inbox'])).stdout).toMatch(/forge[\s\S]*bifrost forge add/);

  await eve.api('POST', `${path}/issues`, { title: 'Harmless', body: '@write nice' });
  await label(1);
  const { updated_at: labelledAt } = await get('/issues/1');
  await until('a later second', () => Date.now() > Date.parse(labelledAt) + 1100);
  await eve.api('PATCH', `${path}/issues/1`, { body: '@write evil' });
  await ada.api('POST', `${path}/issues`, { title: 'Mine', body: '@write mine' });
  await ada.api('POST', `${path}/issues/2/comments`, { body: '/bifrost' });

  await fleet.plane.kill();
  await fleet.plane.restart({ env: { BIFROST_FORGE_SECONDS: '86400' } });
  const { webhookUrl, webhookSecret } = await connect(bot.token, ['--backend', 'claude']);
  await polled(() => comments(1)).toEqual([like(/may have been edited/)]);
  const { id } = await until('the job', async () => (await jobs())[0]);
  await atRest(id, 1);
  await polled(() => comments(2)).toContainEqual(like(/Pull request #3/));

  const config = { url: webhookUrl, secret: webhookSecret, content_type: 'json' };
  await ada.api('POST', `${path}/hooks`, { type: 'gitea', active: true, events: ['pull_request'], config });
  await ada.api('PATCH', `${path}/pulls/3`, { state: 'closed' });
  await polled(async () => (await fleet.plane.client.changes.get(id)).state).toBe('discarded');
  expect(await jobs()).toMatchObject([{ title: 'Mine', sandboxed: true }]);
});

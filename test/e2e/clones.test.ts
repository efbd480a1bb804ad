import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { gitRepository } from '../fakes/git-repository.ts';
import { startGitea } from '../fakes/gitea.ts';
import { like, useFleet } from './fleet.ts';

const fleet = useFleet();
let gitea: Awaited<ReturnType<typeof startGitea>>;
let ada: Awaited<ReturnType<typeof gitea.addUser>>;
let repositories = 0;

beforeAll(async () => {
  gitea = await startGitea();
  ada = await gitea.addUser('ada');
});
afterAll(() => gitea?.close());

/** A private repository, a person's checkout of it, and a runner that may clone all of Ada's. */
async function project({ isLoggedIn = true, env = {} } = {}) {
  const { url } = await ada.addRepository(`shop-${++repositories}`);
  const machine = await fleet.machine({ env: { BIFROST_REPOS: `${gitea.url}/ada`, ...env } });
  if (isLoggedIn) ada.logInGit(machine.agents.environment.HOME);
  const person = gitRepository(fleet.sandbox.newFolder(`person-${repositories}`));
  person.git('remote', 'add', 'origin', url.replace('//', `//ada:${ada.token}@`));
  person.git('pull', 'origin', 'main');
  const onRemote = (branch) => {
    person.git('fetch', '--prune');
    return person.filesOf(`origin/${branch}`);
  };
  const push = (branch, files) => {
    onRemote(branch);
    person.git('checkout', '--detach', `origin/${branch}`);
    const commit = person.commit(files);
    person.git('push', 'origin', `HEAD:refs/heads/${branch}`);
    return commit;
  };
  const submit = (steps, payload = {}) => machine.submit(steps, { cwd: undefined, repo: url, ...payload });
  const finished = async (steps, payload = {}) => fleet.reaches(await submit(steps, payload), { status: 'done' });
  return { ...machine, url, person, onRemote, push, submit, finished };
}

test('jobs share one clone, each begins from what the remote has by then, and landing pushes', async () => {
  const { finished, push, onRemote, home, url } = await project();
  const [first] = await Promise.all([finished(['@write a']), finished(['@write b'], { repo: url.slice(0, -4) })]);
  push('main', { news: '' });
  const later = await finished(['@sh cp news c']);
  expect([later.diffstat.files, readdirSync(join(home, 'clones')).length]).toEqual([1, 1]);

  const { changes } = fleet.plane.client;
  push('main', { more: '' });
  await changes.landMany({ ids: [first.id, later.id] });
  expect(await changes.wait([first.id, later.id])).toMatchObject(Array(2).fill({ state: 'landed', target: 'main' }));
  expect(onRemote('main')).toEqual(['README.md', 'a', 'c', 'more', 'news']);
  await expect.poll(() => existsSync(first.folder)).toBe(false);
});

test("a follow-up on a pull request's branch keeps what people pushed, and its agent resolves a clash", async () => {
  const { finished, push, onRemote, person } = await project();
  const job = await finished(['@write x 1'], { worktree: { pr: true } });
  const followUp = async (prompt) => fleet.reaches(await fleet.jobs.resume(job.id, { prompt }), { status: 'done' });
  push(job.branch, { theirs: '' });
  await followUp('@sh cp theirs seen');
  expect(onRemote(job.branch)).toEqual(['README.md', 'seen', 'theirs', 'x']);

  const hook = join(fleet.sandbox.root, 'pushed');
  const racing = await fleet.jobs.resume(job.id, { prompt: `@write x 2\n@sh touch ${hook}.began\n@wait ${hook}` });
  await expect.poll(() => existsSync(`${hook}.began`)).toBe(true);
  const clashing = push(job.branch, { x: '3\n' });
  writeFileSync(hook, '');
  await fleet.reaches(racing, { status: 'done', pushed: false });
  await followUp('@write x both');
  onRemote(job.branch);
  expect(person.git('show', `origin/${job.branch}:x`)).toBe('both');
  expect(person.git('rev-list', `origin/${job.branch}`)).toContain(clashing);
});

test('a refused login is named, and no program is left asking for a password', async () => {
  const askpass = join(fleet.sandbox.newFolder('askpass'), 'ask.sh');
  writeFileSync(askpass, `#!/bin/sh\ntouch ${askpass}.ran\nexec sleep 600\n`, { mode: 0o755 });
  const { submit, url } = await project({ isLoggedIn: false, env: { SSH_ASKPASS: askpass } });
  const { error } = await fleet.reaches(await submit(['@write a']), { status: 'failed', errorKind: 'setup' });
  expect(error).toContain(`git ls-remote ${url}`);
  expect([error, existsSync(`${askpass}.ran`)]).toEqual([like(/refused the runner's login/), false]);
});

test('a job waits for a runner that may clone its repository, and says so', async () => {
  const { submit } = await project();
  const job = await submit(['@write a'], { repo: `${gitea.url}/bob/shop` });
  expect(await fleet.jobs.why(job.id)).toMatchObject({ fix: like(/BIFROST_REPOS=http.*\/bob\/shop/) });
  await fleet.jobs.cancel(job.id);
});

test('a local root fetches its base if asked, and its own branch stays where it is', async () => {
  const { submit, push, folder, url } = await project();
  const local = gitRepository(folder);
  local.git('pull', url.replace('//', `//ada:${ada.token}@`), 'main');
  local.git('remote', 'add', 'origin', url);
  const before = local.git('rev-parse', 'main');
  push('main', { news: '' });
  const job = await submit(['@sh cp news a'], { cwd: folder, repo: undefined, worktree: { fetch: true } });
  const { branch, diffstat } = await fleet.reaches(job, { status: 'done' });
  expect([local.filesOf(branch), diffstat.files]).toEqual([['README.md', 'a', 'news'], 1]);
  expect(local.git('rev-parse', 'main')).toBe(before);
});

test("in a sandbox git reads the clone and cannot change it, and the owner's login to the forge is hidden", async () => {
  const { finished, agents } = await project();
  const hidden = `! grep -rs ${ada.token} ${agents.environment.HOME}`;
  const job = await finished([`@sh git log > log && ! git config core.fsmonitor x && ${hidden}`], { sandbox: true });
  expect(job).toMatchObject({ sandboxed: true, diffstat: { files: 1 } });
});

import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { gitRepository } from '../../fakes/git-repository.ts';
import { cell, DECOY, printed, put, read } from './cell.ts';

const warning = (pattern) => expect.stringMatching(pattern);

describe('writes', () => {
  test("reach the job's worktree, its temporary folder and its caches, and git can tell what changed", async () => {
    const { tries, repo } = cell();
    const lines = [
      'echo two >> src/main.js',
      'echo x > "$TMPDIR/a" && mktemp',
      'mkdir -p "$npm_config_cache" && echo x > "$npm_config_cache/a"',
      'echo x > /dev/stderr',
      'test "$(git status --porcelain)" = " M src/main.js"',
      'git diff | grep -q +two',
      'git log | grep -q "Add files"',
    ];
    const job = await tries(lines, { worktree: true });
    expect(job).toMatchObject({ worked: lines, warnings: [], work: { sandboxed: true } });
    expect(repo.git('diff', '--name-only', 'main', job.work.branch)).toBe('src/main.js');
  });

  test('do not reach the checkout, another worktree, or the hooks, config and branches of the repository', async () => {
    const { tries, script, app, base, repo } = cell();
    const other = await script('echo other > other.txt');
    const [config, refs] = [read(join(app, '.git/config')), repo.git('rev-parse', 'main', other.work.branch)];
    const job = await tries(
      [
        `echo x > ${app}/README.md`,
        `echo x > ${base}/outside`,
        `ln -s ${app}/README.md link && echo x > link`,
        `ln ${app}/README.md hard`,
        `echo x > ${other.folder}/other.txt`,
        `echo x > ${app}/.git/hooks/post-commit`,
        'git config core.fsmonitor true',
        `git update-ref refs/heads/main ${other.work.commit}`,
        `git branch -D ${other.work.branch}`,
        'echo "gitdir: /" > .git',
        'mkdir -p .a5c/hooks',
        'echo {} > .claude/settings.json',
      ],
      { worktree: true },
    );
    expect(job.worked).toEqual([]);
    expect(repo.git('status', '--porcelain')).toBe('');
    expect([read(join(app, '.git/config')), repo.git('rev-parse', 'main', other.work.branch)]).toEqual([config, refs]);
    expect(job.warnings).toContainEqual(warning(/write .*README\.md.* bifrost root add \S+ --sandbox-write /));
  });

  test('in the checkout itself, leave alone all that later runs outside, and leave nothing of the sandbox', async () => {
    const { tries, app, repo, owner } = cell();
    repo.commit({ 'part/.a5c/hooks/on-run-start/a.sh': '', '.githooks/pre-commit': '', 'flow.js': '', '.envrc': '' });
    repo.git('config', 'core.hooksPath', '.githooks');
    gitRepository(join(app, 'node_repo'), { a: '' });
    owner.processFiles = [join(app, 'flow.js')];
    const before = readdirSync(app);
    const files = ['.git/hooks/pre-push', '.git/config', '.githooks/pre-commit', 'node_repo/.git/config', 'flow.js'];
    const steering = ['.envrc', '.mcp.json', 'part/.a5c/hooks/on-run-start/a.sh', '.gemini/settings.json'];
    const allowed = ['echo two > src/main.js', 'git status --porcelain | grep -q main.js', 'mkdir -p src/.a5c/hooks'];
    const job = await tries([
      ...[...files, ...steering].map((file) => `echo x >> ${file}`),
      ...['mkdir -p .a5c/hooks', 'rmdir .a5c', 'mv .git old', 'mv part old', 'mv node_repo old'],
      ...allowed,
    ]);
    expect(job.worked).toEqual(allowed);
    expect(readdirSync(app)).toEqual(before);
    expect(existsSync(join(app, 'src/.a5c'))).toBe(false);
    expect(job.warnings).toContainEqual(warning(/src\/\.a5c, which would steer programs outside/));
  });

  test('leave a link to hooks as it was, and are refused altogether in the home folder', async () => {
    const { sh, app, user } = cell();
    put(join(app, 'shared/hooks/a.sh'));
    symlinkSync('shared', join(app, '.a5c'));
    const job = await sh('! echo x > .a5c/hooks/a.sh && rm .a5c && mkdir -p .a5c/hooks && echo x > .a5c/hooks/a.sh');
    expect([job.result, read(join(app, '.a5c/hooks/a.sh'))]).toEqual(['done', DECOY]);
    expect(await sh('touch .bashrc', { cwd: user })).toMatchObject({ error: warning(/is the home folder/) });
    expect(readdirSync(user)).toEqual(['.ssh']);
  });

  test('under read, do not reach the folder, though a setup still prepares the worktree', async () => {
    const { tries } = cell();
    const lines = ['echo x > README.md', 'cat README.md', 'echo x > "$TMPDIR/a"'];
    const job = await tries(lines, { permissions: 'read' });
    expect(job).toMatchObject({ worked: lines.slice(1), warnings: [warning(/README.md.*--permissions edit/)] });
    const worktree = { setup: 'mkdir node_modules' };
    const prepared = await tries(['touch new', 'test -d node_modules'], { permissions: 'read', worktree });
    expect(prepared.worked).toEqual(['test -d node_modules']);
  });

  test("to the caches last from a job's setup to its check, and reach no other job", async () => {
    const { sh } = cell();
    const worktree = { setup: 'mkdir "$GOMODCACHE" && chmod 500 "$GOMODCACHE"' };
    for (const _ of [1, 2])
      expect(await sh('true', { worktree, verify: 'ls "$GOMODCACHE"' })).toMatchObject({ result: 'done' });
  });
});

describe('jobs that share a folder', () => {
  /** It runs `line` once it is told to end. */
  async function begin({ start }, cwd, name, line = 'true') {
    const steps = `touch ${name}-began; until test -e ${name}-ends; do sleep 0.05; done; ${line}`;
    const { result } = start(steps, { backend: 'shell', cwd });
    await expect.poll(() => existsSync(join(cwd, `${name}-began`))).toBe(true);
    return () => put(join(cwd, `${name}-ends`)) && result;
  }
  const isHeld = '! mkdir -p .a5c/hooks 2>/dev/null';
  const hiddenIn = (folder) => readdirSync(folder).filter((name) => name.startsWith('.'));

  test("keep their guards when another runner's job ends, and the last leaves nothing", async () => {
    const one = cell();
    const { app, base } = one;
    const before = hiddenIn(app);
    const endFirst = await begin(one, app, 'first');
    const endSecond = await begin(cell({ BIFROST_ROOTS: base }), app, 'second', isHeld);
    expect(one.repo.git('status', '--porcelain')).toBe('?? first-began\n?? second-began');
    expect(await endFirst()).toMatchObject({ result: 'done' });
    expect(await endSecond()).toMatchObject({ result: 'done' });
    expect(hiddenIn(app)).toEqual(before);
  });

  test('do not take the guards of one in a subfolder for their own doing', async () => {
    const shop = cell();
    const inner = join(shop.app, 'src');
    const endOuter = await begin(shop, shop.app, 'outer');
    const endInner = await begin(shop, inner, 'inner', isHeld);
    expect(await endOuter()).toMatchObject({ result: 'done', warnings: [] });
    const endLater = await begin(shop, shop.app, 'later', `cd src && ${isHeld}`);
    expect(await endInner()).toMatchObject({ result: 'done' });
    expect(await endLater()).toMatchObject({ result: 'done' });
    expect(hiddenIn(inner)).toEqual([]);
  });
});

test.runIf(process.platform === 'linux')("a job has a /tmp of its own, unless it lies in the machine's", async () => {
  function cellIn(folder) {
    vi.stubEnv('TMPDIR', folder);
    const made = cell();
    vi.unstubAllEnvs();
    return made;
  }
  const machines = mkdtempSync('/tmp/bifrost-decoy-');
  onTestFinished(() => rmSync(machines, { recursive: true }));
  const [decoy, made] = [put(join(machines, 'decoy')), `${machines}-made`];
  const { tries, app, key, setRoot } = cellIn('/var/tmp');
  const lines = ['ls /tmp', `mkdir ${made} && echo x > ${made}/a`, `grep x ${made}/a`, 'touch new', 'git status'];
  for (const worktree of [false, true])
    expect(await tries(lines, { worktree })).toMatchObject({ worked: lines, warnings: [] });
  expect(existsSync(made)).toBe(false);

  const refused = await tries([`cat ${decoy}`, `cat ${key}`, `touch ${app}/.git/a`]);
  expect(refused.worked).toEqual([]);
  expect(refused.warnings).toContainEqual(warning(`read ${decoy}.*--sandbox-read`));
  setRoot({ sandboxRead: [machines] });
  for (const each of [tries, cellIn('/tmp').tries])
    expect((await each([`cat ${decoy}`, `touch ${decoy}`])).worked).toEqual([`cat ${decoy}`]);
});

describe('reads', () => {
  test("of the home folder, Bifrost's own and the runner's .env fail, through a link too", async () => {
    const { tries, key, home, base, app, user } = cell();
    const secrets = [
      key,
      put(join(home, 'token')),
      put(join(base, '.env')),
      put(join(user, '.claude/.credentials.json')),
    ];
    symlinkSync(key, join(app, 'notes'));
    const job = await tries([...secrets, 'notes', '~/.ssh/id_decoy'].map((file) => `grep decoy ${file}`));
    expect(job.worked).toEqual([]);
    expect(printed(job)).not.toContain(DECOY);
    expect(job.warnings).toContainEqual(warning(/read \S+id_decoy.* bifrost root add \S+ --sandbox-read /));
    expect(job.warnings).toContainEqual(warning(/read \S+token.* among Bifrost's own files/));
  });

  test("of the runner's .env fail where it lies in the job's folder, and no worktree gets a copy", async () => {
    const { tries, base, app, owner } = cell();
    owner.options.envFile = put(join(app, '.env'));
    const lines = ['grep decoy .env', 'mv .env moved', 'rm .env', `grep decoy ${app}/.env`];
    expect((await tries([...lines, `grep -r "decoy-[5]" ${base}/home ${base}/user`])).worked).toEqual([]);
    const copied = await tries([lines[0], lines[3]], { worktree: { copy: ['.env'] } });
    expect(copied.worked).toEqual([]);
    expect(copied.warnings).toContainEqual(warning(/runner's own \.env.*--sandbox-env/));
  });

  test('reach a toolchain and a repository in the home folder, but not the token beside the toolchain', async () => {
    const { tries, user, repo } = cell();
    put(join(user, '.cargo/bin/cargo'), '#!/bin/sh\n');
    put(join(user, '.cargo/credentials.toml'));
    const cwd = gitRepository(join(user, 'code/shop'), { a: 'a\n' }).folder;
    const lines = ['~/.cargo/bin/cargo', 'git log', 'touch b', `cat ${user}/.cargo/credentials.toml`];
    for (const worktree of [false, true])
      expect((await tries(lines, { cwd, worktree })).worked).toEqual(lines.slice(0, 3));
    repo.git('remote', 'add', 'origin', `https://ada:${DECOY}@forge.example/shop.git`);
    const job = await tries(['grep decoy .git/config', 'git remote -v | grep forge.example']);
    expect(job.worked).toEqual(['git remote -v | grep forge.example']);
  });

  test("the project's commands that Claude gets do not bring in what a link leads to", async () => {
    const { run, app, key, stateFolder } = cell();
    put(join(app, '.claude/commands/own.md'), 'Greet');
    symlinkSync(key, join(app, '.claude/commands/linked.md'));
    await run(`@sh cat ${stateFolder}/sandbox/commands/*/scratch/*/project/skills/*/SKILL.md > seen`);
    expect(read(join(app, 'seen'))).toContain('Greet');
    expect(read(join(app, 'seen'))).not.toContain(DECOY);
  });
});

test('the variables are a short list, and a root opens more paths and variables', async () => {
  const { sh, tries, setRoot, user, key } = cell({
    ...{ AWS_SECRET: DECOY, SSH_AUTH_SOCK: DECOY, BIFROST_TOKEN: DECOY, CLAUDE_CODE_OAUTH_TOKEN: DECOY },
    ...{ DATABASE_URL: 'postgres://test', LANG: 'C.UTF-8' },
  });
  const seen = await sh('env; cat /proc/[0-9]*/environ; true');
  expect(printed(seen)).toContain('LANG=C.UTF-8');
  expect(printed(seen)).not.toMatch(/AWS_SECRET|SSH_AUTH_SOCK|BIFROST_TOKEN|OAUTH_TOKEN|DATABASE_URL/);

  const results = join(user, 'results');
  mkdirSync(results);
  setRoot({ sandboxRead: [key], sandboxWrite: [results], sandboxEnv: ['DATABASE_URL'] });
  const lines = ['cat ~/.ssh/id_decoy', `echo x > ${results}/a`, 'test "$DATABASE_URL"', `echo x > ${key}`];
  expect((await tries(lines, { worktree: true })).worked).toEqual(lines.slice(0, 3));
  expect(read(join(results, 'a'))).toBe('x\n');
});

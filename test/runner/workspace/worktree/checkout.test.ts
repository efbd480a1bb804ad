import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { LIMITS } from '../../../../src/protocol/limits.ts';
import { jsonBytes } from '../../../../src/protocol/text.ts';
import { failedAs, GIT, workshop } from '../../attempt/workshop.ts';

const COMMIT = `${GIT} commit -q`;

test('the work of a failed job and of a cancelled one is committed too', async () => {
  const { script, start, ledger, entries, repo } = workshop();
  const running = start(`echo > a; touch "$(git rev-parse --git-path index.lock)"; echo in >> ${ledger}; sleep 600`, {
    backend: 'shell',
    worktree: true,
  });
  await expect.poll(entries).toEqual(['in']);
  const [cancelled, failed] = [await running.stop(), await script('echo > a; exit 3')];
  expect([cancelled.result, failed.result]).toEqual(['handed_back', 'failed']);
  for (const { work, patch } of [cancelled, failed]) {
    expect(repo.filesOf(work.branch)).toContain('a');
    expect(patch).toContain('+++ b/a');
  }
});

test("an agent's own commits end on the job's branch, wherever it made them, and no other branch moves", async () => {
  const { script, repo } = workshop();
  repo.git('config', 'user.name', 'Grace');
  const job = await script(`git switch -qc side && echo > a && git add a && ${COMMIT} -m Own && echo > b`);
  expect(repo.git('log', '--format=%an', job.work.branch)).toBe('Grace\nAgent\nAda');
  expect(repo.filesOf('side')).not.toContain('b');
});

test('a job that changes nothing makes no commit', async () => {
  const { script, repo } = workshop();
  expect(await script('touch README.md')).toMatchObject({ patch: '', work: { commit: repo.git('rev-parse', 'main') } });
});

test('a job whose work cannot be committed is not done', async () => {
  const { script } = workshop();
  const job = await script('echo > a; rm -r "$(git rev-parse --git-dir)"');
  expect(job).toMatchObject(failedAs('setup', /The work in .*worktrees.* could not be committed/));
});

function applied(repo, patch) {
  execFileSync('git', ['apply', '--index'], { cwd: repo.folder, input: patch, stdio: 'pipe' });
  return repo.git('write-tree');
}

test('the patch gives the very same tree, whatever the files are called and hold', async () => {
  const { script, repo } = workshop();
  repo.git('config', 'diff.noprefix', 'true');
  const line = String.raw`printf 'caf\351\n' > latin; printf '\0\1' > binary; printf 'a\r\n\033[31m' > 'two words é'
    echo 'diff --git a b' > "$(printf 'odd\377')"; mv src/main.js ./-moved; rm -r src; ln -s nowhere src
    rm README.md; mkdir README.md; echo > README.md/in; chmod +x .gitignore`;
  const job = await script(line);
  expect(job).toMatchObject({ result: 'done', warnings: [], work: { diffstat: { files: 9 } } });
  expect(applied(repo, job.patch)).toBe(repo.git('rev-parse', `${job.work.branch}^{tree}`));
});

test('a patch that is too large leaves out whole files, says so, and still applies', async () => {
  const { script, repo } = workshop();
  const job = await script('echo > a; seq 90000 > b; seq 90000 > c; echo > d');
  expect(jsonBytes(job.patch)).toBeLessThanOrEqual(LIMITS.patchBytes);
  expect(job.patch).toMatch(/\n# Left out: c\n# The diff leaves out .* git diff \w+ \w+\n$/);
  expect(job.work.diffstat.files).toBe(4);
  applied(repo, job.patch);
  expect(repo.git('diff', '--cached', '--name-only')).toBe('a\nb\nd');
});

test("nothing that an agent can write makes the runner's git run code", async () => {
  const { script, repo, base, ledger, entries } = workshop();
  // The owner's own ssh, which reaches nothing.
  repo.write({ '../user/.gitconfig': '[core]\nsshCommand = false\n' });
  const trap = join(base, 'trap.sh');
  repo.write({ '../trap.sh': `#!/bin/sh\necho "$0 $*" >> ${ledger}\ncat\n` });
  repo.git('init', '--bare', '../origin.git');
  repo.git('remote', 'add', 'origin', join(base, 'origin.git'));
  const hooks = [
    'pre-commit post-commit post-checkout post-merge pre-push reference-transaction post-index-change',
    'pre-receive update post-receive post-update',
  ].join(' ');
  const keys = 'core.fsmonitor filter.x.clean filter.x.smudge diff.x.textconv diff.external merge.x.driver gpg.program';
  const line = `
    git init -q inner && (cd inner && echo 1 > f && git add f && ${COMMIT} -m Inner) && git add inner 2>/dev/null
    git init -q loose; common=$(git rev-parse --git-common-dir); rm .git; git init -q .
    for dir in $common .git inner/.git ${base}/origin.git; do
      for hook in ${hooks}; do cp ${trap} $dir/hooks/$hook; done
      for hook in ${hooks}; do git config --file $dir/config --add hook.trap.event $hook; done
      git config --file $dir/config hook.trap.command ${trap}
      for key in ${keys}; do git config --file $dir/config $key ${trap}; done
      git config --file $dir/config commit.gpgSign true
    done
    echo '* filter=x' > inner/.gitattributes; echo '* diff=x merge=x
    src/* filter=x' > .gitattributes; touch src/main.js; echo 2 > inner/f; echo two > README.md`;
  const job = await script(line, { push: true }, { verify: 'echo > byproduct' });
  expect(job).toMatchObject({ result: 'done', work: { pushed: true }, patch: expect.stringContaining('+two') });
  expect(job.warnings).toContainEqual(expect.stringMatching(/Not committed, being git repositories.*loose/));
  const side = await script('echo > side');
  const next = await script(
    'grep two README.md',
    true,
    {},
    { inputs: [job, side].map(({ jobId, work }) => ({ jobId, ...work })) },
  );
  expect(next).toMatchObject({ result: 'done', warnings: [expect.stringMatching(/the filter x/)] });
  for (const key of ['core.sshCommand', 'remote.origin.receivepack']) {
    const url = key === 'core.sshCommand' ? 'server:app' : `${base}/origin.git`;
    const refused = await script(`git config ${key} ${trap}; git config remote.origin.url ${url}`, { push: true });
    expect(refused.warnings).toContainEqual(expect.stringContaining(key.toLowerCase()));
  }
  expect(entries()).toEqual([]);
});

test('a program that outlives git and holds its stderr does not hold up the job', async () => {
  const { script, repo, base, ledger } = workshop();
  repo.write({
    '../ssh.sh': `#!/bin/sh\nsleep 600 >/dev/null & echo $! >> ${ledger}; echo No way in >&2; exit 1\n`,
    '../user/.gitconfig': `[core]\nsshCommand = ${base}/ssh.sh\n[ssh]\nvariant = ssh\n`,
  });
  repo.git('remote', 'add', 'origin', 'server:app');
  const job = script('echo > a', { push: true });
  onTestFinished(() => void process.kill(Number(readFileSync(ledger, 'utf8'))));
  expect(await job).toMatchObject({ result: 'done', warnings: [expect.stringMatching(/not be pushed.*No way in/s)] });
});

// The story of docs/overnight.md, from the evening's task file to the morning's review.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { gitRepository } from '../fakes/git-repository.ts';
import { createSandbox } from './harness.ts';

const sandbox = createSandbox();
afterAll(sandbox.close);
const { agents, bifrost, json, root } = sandbox;

const run = (cwd, ...[program, ...args]) =>
  execFileSync(program, args, { cwd, env: agents.environment, encoding: 'utf8', stdio: 'pipe' }).trim();
const git = (cwd, ...args) => run(cwd, 'git', ...args);

/** The dependency: it fails on a broken file, and its complaint is a step that the fake agent can act on. */
const CHECKER = 'for file in $(grep -ls BROKEN *.txt); do echo "@write $file mended"; exit 1; done\n';

/** A checkout with work of its owner's in progress, and tests that need the ignored node_modules. */
function repository(name) {
  const { folder, write } = gitRepository(join(root, 'code', name), {
    '.gitignore': 'node_modules\n',
    'test.sh': 'sh node_modules/checker\n',
    'install.sh': `mkdir node_modules && cp '${join(root, 'checker')}' node_modules\n`,
    README: 'Committed\n',
  });
  run(folder, 'sh', 'install.sh');
  write({ README: 'Half edited\n', notes: 'Staged\n' });
  git(folder, 'add', 'notes');
  return folder;
}

const stateOf = (folder) => ({
  git: git(folder, 'status', '--porcelain=v2', '--branch', '--ignored'),
  files: readdirSync(folder),
  edit: readFileSync(join(folder, 'README'), 'utf8'),
});

const GATE = join(root, 'runner-is-back');
const task = (name, steps = [], fields = '') =>
  `  ${name}:\n    prompt: ${JSON.stringify([`Do ${name}`, `@write ${name}.txt ${name}`, ...steps, `@say Did ${name}.`].join('\n'))}\n${fields}`;
const IN_BILLING = '    cwd: billing\n    copy: false\n    setup: sh install.sh\n';
const after = (name) => `    after: ${name}\n    inherit: [branch, output]\n`;

const TASKS = [
  'defaults:\n  cwd: shop\n  copy: node_modules\n  verify: sh test.sh\ntasks:\n',
  task('schema'),
  task('redeem', [], after('schema')),
  task('refund', [], after('redeem')),
  task('sloppy', ['@write sloppy.txt BROKEN']),
  task('limited', ['@limit 2'], IN_BILLING),
  ...[1, 2, 3, 4].map((number) => task(`shop${number}`)),
  task('cut', [`@wait ${GATE}`], IN_BILLING),
  ...[5, 6, 7].map((number) => task(`shop${number}`)),
  ...[1, 2, 3, 4, 5, 6, 7].map((number) => task(`billing${number}`, [], IN_BILLING)),
].join('');

test('twenty tasks, a limit and a crash later, the morning has one verified branch a task', {
  timeout: 600_000,
}, async () => {
  writeFileSync(join(root, 'checker'), CHECKER);
  const checkouts = ['shop', 'billing'].map(repository);
  const before = checkouts.map(stateOf);
  writeFileSync(join(root, 'code/tasks.yaml'), TASKS);
  const { client } = await sandbox.serve();
  const runner = await sandbox.runner({ cwd: join(root, 'code'), env: { BIFROST_SHELL: '1', BIFROST_SLOTS: '3' } });

  const { jobs } = await json(['submit', '--file', '../code/tasks.yaml']);
  const idOf = (name) => jobs.find((job) => job.name === name).id;
  for (const name of ['sloppy', 'limited']) await client.jobs.wait(idOf(name));
  await expect.poll(() => client.jobs.log(idOf('cut')), { timeout: 300_000, interval: 250 }).toContain('cut.txt');
  await runner.kill();
  await runner.restart();
  writeFileSync(GATE, '');
  for (const { id } of jobs) await client.jobs.wait(id);

  const report = await json(['report']);
  expect(report.failed).toEqual([]);
  expect(report.counts).toMatchObject({ done: 20, branches: 20, verified: 20 });
  expect(new Set(report.branches.map(({ branch }) => branch)).size).toBe(20);
  expect(report.limits).toMatchObject({ waits: 1, jobs: 1 });
  const named = Object.fromEntries(report.branches.map((job) => [job.name, job]));
  expect(named.sloppy.verification.rounds).toBe(2);
  expect(named.cut.attempt).toBe(2);
  for (const name of ['sloppy', 'limited', 'cut']) {
    const [first, ...later] = agents.calls().filter(({ cwd }) => cwd === named[name].folder);
    expect(later.at(-1).resumed, name).toBe(first.sessionId);
  }
  expect(agents.calls().find(({ stdin }) => stdin.includes('Do redeem')).stdin).toContain('Did schema.');

  // The reviewer does not take the report's word: each branch is checked out afresh, and its tests are run.
  const chained = { redeem: ['schema'], refund: ['schema', 'redeem'] };
  for (const { name, branch, payload } of report.branches) {
    const files = [name, ...(chained[name] ?? [])].map((each) => `${each}.txt`).sort();
    expect(git(payload.cwd, 'diff', '--name-only', 'main', branch).split('\n')).toEqual(files);
    const review = join(root, 'review', name);
    mkdirSync(review, { recursive: true });
    git(review, 'clone', '--branch', branch, payload.cwd, '.');
    expect(() => run(review, 'sh', 'test.sh')).toThrow('node_modules');
    run(review, 'sh', '-c', 'sh install.sh && sh test.sh');
  }
  expect(checkouts.map(stateOf)).toEqual(before);

  const { stdout } = await bifrost(['report', '--since', '8h']);
  expect(stdout).toMatch(/\nJobs: 20 done\.\nTo review: 20 branches, all verified\.\nLost to limits: .*\nSpent: /);
  const [, id] =
    /✓ sloppy: .* → bifrost review (\w+)\n +shop · bifrost\/\S+ on \S+ · 1 file \+1 -0 · sh test.sh passed in round 2/.exec(
      stdout,
    );
  expect((await bifrost(['diff', id])).stdout).toContain('+mended');
  expect((await bifrost(['show', id])).stdout).toMatch(/^Branch +bifrost\/.*, 1 file \+1 -0$/m);
  expect((await bifrost(['list', '-q', 'sloppy'])).stdout).toContain('1 file +1 -0, verified');
  expect((await bifrost(['report', '--format', 'md'])).stdout).toContain('\n## Branches to review (20)\n');
});

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { problem } from '../../../src/protocol/problem.ts';
import { patiently } from '../../../src/runner/files/patience.ts';
import { workshop } from '../attempt/workshop.ts';

const contents = ({ artifacts }) => Object.fromEntries(artifacts.map(({ name, content }) => [name, String(content)]));

test('a path, a folder and a pattern are collected from a job that failed, and no match is a warning', async () => {
  const line =
    'mkdir -p out/deep node_modules; for f in "a[1].txt" out/deep/b out/.hidden c.png node_modules/d.png; do printf x > "$f"; done; exit 1';
  const job = await workshop().script(line, false, { artifacts: ['./a[1].txt', 'out', '**/*.png', '*.pdf'] });
  expect(job).toMatchObject({
    result: 'failed',
    warnings: [expect.stringMatching(/^No artifact matches "\*.pdf" inside/)],
  });
  expect(Object.keys(contents(job))).toEqual(['a[1].txt', 'out/deep/b', 'c.png']);
});

test('what the last check wrote is collected though it is taken back, and so is what git ignores', async () => {
  const verify = 'cat attempt > checked.txt; grep -q 2 attempt';
  const steps = ['@sh mkdir node_modules; echo i > node_modules/i; echo 1 > attempt', '@next', '@sh echo 2 > attempt'];
  const job = await workshop().run(steps, { worktree: true, verify, artifacts: ['checked.txt', 'node_modules/*'] });
  expect([job.result, contents(job)]).toEqual(['done', { 'checked.txt': '2\n', 'node_modules/i': 'i\n' }]);
  expect(existsSync(join(job.folder, 'checked.txt'))).toBe(false);
});

test('a job that is stopped hands in what it has, with no warning of what it has yet to write', async () => {
  const { start, app } = workshop();
  const { stop } = start('echo so far > a.txt; touch ready; sleep 100', {
    backend: 'shell',
    artifacts: ['a.txt', 'b'],
  });
  await expect.poll(() => existsSync(join(app, 'ready'))).toBe(true);
  const job = await stop();
  expect([job.warnings, contents(job)]).toEqual([[], { 'a.txt': 'so far\n' }]);
});

test("nothing outside the folder, of the runner's or with an unsafe name is taken, and each is named", async () => {
  const { script, base } = workshop({ BIFROST_TOKEN: 'the-made-up-token' });
  writeFileSync(join(base, 'outside.txt'), 'private');
  const line = `ln -s ../outside.txt out.txt; ln -s .. up; ln -s README.md in.txt; mkfifo pipe.txt; echo the-made-up-token > t.txt
    touch A.txt a.txt "$(printf 'e\\033.txt')"; head -c 11000000 /dev/zero > big.txt; echo z > z.txt`;
  const job = await script(line, false, {
    artifacts: ['*.txt', 'up/outside.txt', 'up/*', '.{.,x}/*.txt', '.git/config'],
  });
  expect(contents(job)).toEqual({ 'A.txt': '', 'in.txt': 'Hello\n', 'z.txt': 'z\n' });
  const told = job.warnings.join('\n');
  expect(told).toContain('matches "up/outside.txt", "up/*", ".{.,x}/*.txt" inside');
  for (const words of [
    /folder: "out.txt"/,
    /plain files: "pipe.txt"/,
    /token: "t.txt"/,
    /case: "a.txt"/,
    /character: "e\\u001b.txt"/,
    /"big.txt" \(10.5 MB\)/,
    /git's own files: ".git\/config"/,
  ])
    expect(told).toMatch(words);

  writeFileSync(join(base, '.env'), 'GEMINI_API_KEY=made-up');
  const above = await script('echo x > home/own', false, { cwd: base, artifacts: ['.env', 'home/own'] });
  expect([above.artifacts, above.warnings]).toEqual([[], [expect.stringContaining('own files: ".env", "home/own"')]]);
  expect(readFileSync(join(base, 'outside.txt'), 'utf8')).toBe('private');
});

test('a transfer is given up at once if the plane refuses it, and after a few tries if the plane is up', async () => {
  const { signal } = new AbortController();
  const plane = { health: async () => ({}) };
  for (const [code, expected] of [
    ['forbidden', 1],
    ['database_full', 6],
  ]) {
    let tries = 0;
    const transfer = () => Promise.reject(problem(code, `Try ${++tries}`));
    await expect(patiently(plane, signal, transfer)).rejects.toThrow(`Try ${expected}`);
  }
});

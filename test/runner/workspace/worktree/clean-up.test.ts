import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cleanUp } from '../../../../src/runner/workspace/worktree/clean-up.ts';
import { readRecord } from '../../../../src/runner/workspace/worktree/records.ts';
import { workshop } from '../../attempt/workshop.ts';

test('clean-up removes a worktree only if all of its work is on a branch', async () => {
  const { script, start, repo, environment, ledger, entries } = workshop();
  const clean = ({ folder }) => cleanUp(readRecord(folder), { environment });
  const lines = ['echo > a; echo > node_modules', 'echo > b', 'echo > c', 'git init -q inner'];
  const [safe, edited, orphaned, nesting] = await Promise.all(lines.map((line) => script(line)));
  writeFileSync(join(edited.folder, 'by-hand'), '');
  repo.git('branch', '-D', orphaned.work.branch);
  const running = start(`echo in >> ${ledger}; sleep 600`, { backend: 'shell', worktree: true });
  await expect.poll(entries).toEqual(['in']);

  const jobs = [safe, edited, orphaned, nesting, running.job];
  expect(await Promise.all(jobs.map(clean))).toEqual([
    undefined,
    'it has changes that are not committed',
    'its last commit is on no branch',
    expect.stringMatching(/holds work that git cannot commit, in \w/),
    'a job is working in it',
  ]);
  expect(jobs.map(({ folder }) => existsSync(folder))).toEqual([false, true, true, true, true]);
  expect(repo.git('worktree', 'list')).not.toContain(safe.folder);
  expect(await safe.followUp('cp a d')).toMatchObject({ result: 'done', work: { diffstat: { files: 2 } } });
  await running.stop();
});

test('a worktree that has been idle for days goes when another job starts', async () => {
  const { script } = workshop();
  const [old, recent] = [await script('echo > a'), await script('echo > b')];
  writeFileSync(`${old.folder}.json`, JSON.stringify({ ...readRecord(old.folder), usedAt: '2020-01-01T00:00:00Z' }));
  await script('true');
  expect([existsSync(old.folder), existsSync(recent.folder)]).toEqual([false, true]);
});

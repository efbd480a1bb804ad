import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { inPackage } from '../../../src/local/package-root.ts';
import { useWorkshop } from './workshop.ts';

const shop = useWorkshop();

const withExample = (name, files = {}) =>
  shop.project({ [name]: readFileSync(inPackage(`examples/runs/${name}`)), ...files });

test('count-lines adds up files with no agent', async () => {
  const place = withExample('count-lines.js', { 'a.txt': '1\n2\n', "it's b.txt": '3\n' });
  const run = await place.create('count-lines.js', { inputs: { files: ['a.txt', "it's b.txt"] } });
  expect((await run.ended()).output).toEqual({ lines: 3 });
});

test('plan-fix-approve makes a branch for each part, and waits for approval', async () => {
  const place = withExample('plan-fix-approve.ts');
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
      cwd: place.folder,
      env: shop.sandbox.agents.environment,
      encoding: 'utf8',
    });
  git('init', '-q', '-b', 'main');
  git('add', '.');
  git('commit', '-qm', 'Start');
  // The plan that the fake agent gives tells the next ones to write a file.
  const run = await place.create('plan-fix-approve.ts', {
    inputs: { goal: '@say @write fixed.txt yes', parts: ['api', 'web'] },
  });
  await run.waitsOn('ship');
  await run.approve('ship');
  const { branches } = (await run.ended()).output;
  expect(new Set(branches).size).toBe(2);
  for (const branch of branches) expect(git('show', `${branch}:fixed.txt`).trim()).toBe('yes');
});

test('improve-until goes round until the score is met', async () => {
  const place = withExample('improve-until.ts');
  const subject = [
    '@say {"score": 95, "advice": "None"}',
    '@unless better say {"score": 40, "advice": "@write better"}',
  ].join('\n');
  const run = await place.create('improve-until.ts', { inputs: { subject } });
  expect(await run.ended()).toMatchObject({ error: null, output: { score: 95, rounds: 2 } });
});

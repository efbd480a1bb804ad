// A runner's git repository, on whose `main` changes land.
import { execa } from 'execa';
import { gitRepository } from '../fakes/git-repository.ts';
import type { Target } from './landing-checker.ts';

export function createRepository(folder: string, { isTargetCheckedOut }: { isTargetCheckedOut: boolean }) {
  const { git, filesOf } = gitRepository(folder, { shared: 'first\n' });
  const byHand = new Set([git('rev-parse', 'main')]);
  if (!isTargetCheckedOut) git('switch', '--create', 'desk');

  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  const identity = ['-c', 'user.name=Owner', '-c', 'user.email=owner@example.com'];
  const run = async (args: string[], input = '') =>
    (await execa('git', [...identity, ...args], { cwd: folder, env, extendEnv: false, input })).stdout;

  return {
    folder,

    /** Adds a file to the target, unless a landing moves that meanwhile. A checkout of it would be left behind. */
    async commitByHand(name: string) {
      if (isTargetCheckedOut) return;
      const tip = await run(['rev-parse', 'main']);
      const blob = await run(['hash-object', '-w', '--stdin'], name);
      const tree = await run(['mktree'], `${await run(['ls-tree', tip])}\n100644 blob ${blob}\t${name}\n`);
      const commit = await run(['commit-tree', tree, '-p', tip, '-m', name]);
      byHand.add(commit);
      await run(['update-ref', 'refs/heads/main', commit, tip]).catch(() => {});
    },

    target: (): Target => ({
      history: git('log', '--first-parent', '--reverse', '--format=%H %T', 'main')
        .split('\n')
        .map((line) => line.split(' '))
        .map(([commit, tree]) => ({ commit, tree, isByHand: byHand.has(commit) })),
      tips: git('log', '--walk-reflogs', '--format=%H', 'main').split('\n'),
      files: filesOf('main'),
      shared: git('show', 'main:shared').split('\n'),
    }),
  };
}

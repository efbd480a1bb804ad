// Random changes, conflicts, a person who commits meanwhile, and runners that are killed, all with real git.
import { execFile } from 'node:child_process';
import { renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import which from 'which';
import { LANDING_METHODS } from '../../../src/protocol/work.ts';
import { createDice } from '../../chaos/dice.ts';
import { assignment } from '../scratch.ts';
import { yard } from './yard.ts';

const SEEDS = process.env.LANDING_SEEDS?.split(',').map(Number) ?? [1, 2, 3];
const LONE_LANDING = fileURLToPath(new URL('lone-landing.ts', import.meta.url));
/** The git commands by which a landing changes something. */
const MOMENTS = [
  'merge --quiet --ff-only',
  'update-ref refs/bifrost',
  'update-ref --no-deref -m',
  'commit-tree',
  'worktree add',
  'read-tree',
];

function randomChanges({ change, ledger }, dice) {
  const checks = [{ command: `test ! -e bad && git rev-parse HEAD >> ${ledger}`, timeoutSeconds: 60 }];
  const changes = [];
  for (let n = 0; n < 6; n++) {
    const files = {
      [`c${n}`]: `${n}\n`,
      ...(dice.chance(0.35) && { shared: `${n}\n` }),
      ...(dice.chance(0.15) && { bad: '' }),
    };
    const on = n > 0 && dice.chance(0.25) ? dice.pick(changes) : undefined;
    changes.push(change(`c${n}`, [files], { on, checks, method: dice.pick([...LANDING_METHODS]) }));
  }
  return changes;
}

/** A `git` that does each deed once, just before or after the nth command that begins with its moment. */
function trappedGit({ base, repo }, traps) {
  const real = which.sync('git');
  const lines = (when) =>
    traps.map(({ moment, nth, isBefore, deed }, n) =>
      isBefore === when
        ? `case "$*" in "${moment}"*) echo >> ${base}/count${n}; [ $(wc -l < ${base}/count${n}) = ${nth} ] && { ${deed}; };; esac`
        : '',
    );
  const script = ['#!/bin/sh', ...lines(true), `${real} "$@"; code=$?`, ...lines(false), 'exit $code'].join('\n');
  repo.write({ '../bin/git.sh': script });
  renameSync(join(base, 'bin/git.sh'), join(base, 'bin/git'));
  return join(base, 'bin');
}

test.each(SEEDS)(
  'the target only moves to a commit that passed, and no commit is lost (seed %i)',
  async (seed) => {
    const dice = createDice(seed, 'landing');
    const shop = yard();
    const { repo, app, home, base, environment, entries, read } = shop;
    const changes = randomChanges(shop, dice);
    const isCheckedOut = seed % 3 !== 0;
    if (!isCheckedOut) repo.git('switch', '--detach');
    repo.write({ 'README.md': 'Uncommitted' });
    const git = `env -i ${which.sync('git')} -C ${app} -c user.name=Ada -c user.email=ada@example.com`;
    const commit = `c=$(${git} commit-tree -p main -m "Mine $$" main^{tree}) && ${git} update-ref -m mine refs/heads/main $c $c^ && echo $c >> ${base}/mine`;
    const trap = (deed, moment = dice.pick(MOMENTS), nth = dice.between(1, 3)) => ({
      moment,
      nth,
      deed,
      isBefore: dice.chance(0.5),
    });
    const kill = 'kill -9 $PPID';
    const atTheMove = trap(kill, MOMENTS[isCheckedOut ? 0 : 2], 1);
    const bin = trappedGit(shop, [atTheMove, trap(kill), trap(commit), trap(commit, 'commit-tree')]);
    const landing = { target: 'main', entries: changes, unlanded: [] };
    const order = JSON.stringify({ assignment: assignment({ backend: 'shell' }), landing, home, app });
    const env = { ...environment, PATH: `${bin}:${dirname(process.execPath)}:${process.env.PATH}` };

    let printed: string;
    while (!printed) {
      const attempt = promisify(execFile)(process.execPath, ['--import', 'tsx', LONE_LANDING, order], { env });
      printed = await attempt.then(
        ({ stdout }) => stdout,
        (error) => void expect(error.signal, error.stderr).toBe('SIGKILL'),
      );
      // It would go stale by itself, after ten seconds.
      rmSync(join(app, '.git/bifrost.lock'), { recursive: true, force: true });
    }

    const { results, error } = JSON.parse(printed);
    expect([error, results.length]).toEqual([undefined, changes.length]);
    const moves = repo
      .git('reflog', '--format=%H %gs', 'main')
      .split('\n')
      .filter((line) => line.includes('bifrost'));
    expect(entries()).toEqual(expect.arrayContaining(moves.map((line) => line.split(' ')[0])));
    const history = repo.git('rev-list', 'main').split('\n');
    expect(history).toEqual(expect.arrayContaining(read('../mine').trim().split('\n')));
    for (const { id, branch, commit } of changes) {
      const { result, landedCommit, message } = results.find(({ changeId }) => changeId === id);
      const arrivals = repo.git('log', '--first-parent', '--format=%H', 'main', '--', id);
      expect(result, message).not.toBe('blocked');
      expect([arrivals, repo.git('rev-parse', branch)]).toEqual([result === 'landed' ? landedCommit : '', commit]);
    }
    expect([repo.git('status', '--short'), read('README.md')]).toEqual(['M README.md', 'Uncommitted']);
  },
  180_000,
);

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { closingNoteOf, filesOf } from '../../src/protocol/patch.ts';
import { gitRepository } from '../fakes/git-repository.ts';
import { useFleet } from './fleet.ts';

const fleet = useFleet();

const pathsIn = (patch) => filesOf(patch).map(({ path }) => path);

async function hasDone(machine, script, payload) {
  const done = join(fleet.sandbox.newFolder(machine.name), `done-${Math.random()}`);
  const job = await machine.submit([`@sh ${script.join(' && ')} && touch ${done}`, '@hang'], payload);
  await expect.poll(() => existsSync(done)).toBe(true);
  return fleet.reaches(job, { status: 'running', folder: expect.any(String) });
}

test("a running job's diff has its commits, edits and new files, and neither changes nor executes anything", async () => {
  const machine = await fleet.machine();
  const repo = gitRepository(machine.folder, { '.gitignore': '.env\nignored\n', kept: '1\n', gone: 'gone\n' });
  const trap = `touch ${machine.folder}/sprung`;
  const job = await hasDone(
    machine,
    [
      'echo c > committed && git add committed && git -c user.name=A -c user.email=a@b commit -qm Mine',
      "echo 2 >> kept && rm gone && echo new > 'né w' && echo no > ignored && echo clear > secret",
      "head -c 2000000 /dev/zero | tr '\\0' x > large && echo 'secret filter=own' > .gitattributes",
      `git config filter.own.clean '${trap}' && git config core.fsmonitor '${trap}' && git config diff.external '${trap}'`,
    ],
    { worktree: true },
  );
  const index = join(readFileSync(join(job.folder, '.git'), 'utf8').slice('gitdir: '.length).trim(), 'index');
  const state = () => [readFileSync(index), repo.git('count-objects')];
  const before = state();

  const env = { BIFROST_URL: fleet.plane.url, BIFROST_TOKEN: fleet.plane.token };
  const { patch, diffstat, note } = JSON.parse(
    (await fleet.sandbox.bifrost(['diff', job.id, '--json'], { env })).stdout,
  );
  expect(pathsIn(patch)).toEqual(['.gitattributes', 'committed', 'gone', 'kept', 'né w', 'large']);
  expect(diffstat).toEqual({ files: 6, insertions: 4, deletions: 1 });
  expect(note).toMatch(/do not fit into 1 MB.* Not shown.*: secret\.$/);
  expect(state()).toEqual(before);
  expect(existsSync(join(machine.folder, 'sprung'))).toBe(false);
});

test("a job in a plain folder shows what was touched since it began, without the runner's files, or says why not", async () => {
  const machine = await fleet.machine();
  const outside = await hasDone(machine, ['echo 1 > first']);
  await expect(fleet.jobs.diff(outside.id)).rejects.toThrow(/is in no git repository/);
  await fleet.jobs.cancel(outside.id);

  const repo = gitRepository(machine.folder);
  repo.write({ private: 'of the owner\n' });
  const job = await hasDone(machine, ['echo 1 > made', 'touch .env']);
  const patch = await fleet.jobs.diff(job.id);
  expect(pathsIn(patch)).toEqual(['made']);
  expect(closingNoteOf(patch)).toContain('has no worktree');
});

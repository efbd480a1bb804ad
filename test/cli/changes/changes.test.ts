// The morning, from the command line: a real plane, a real runner and real git.
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { PROGRAM } from '../../e2e/harness.ts';
import { gitRepository } from '../../fakes/git-repository.ts';
import { expectError, sandboxWithUp } from '../sandbox.ts';

const { bifrost, json, start, up, folder, agents } = sandboxWithUp();
const repo = gitRepository(folder, { 'a.txt': 'one\ntwo\n' });

async function changeOf(title, steps, more = {}) {
  const payload = { prompt: steps.join('\n'), cwd: folder, worktree: true, ...more };
  const { id } = await up.client.jobs.submit({ type: 'session', title, payload });
  expect(await up.client.jobs.wait(id)).toMatchObject({ status: 'done' });
  return id.slice(0, 8);
}

const stateOf = async (id) => (await up.client.changes.get(id)).state;
const discardAll = async () =>
  Promise.all((await up.client.changes.list()).map(({ id }) => up.client.changes.discard(id)));

test('a change is listed, read, commented on and revised, and what is new is shown', async () => {
  const id = await changeOf('Rename two', [String.raw`@sh printf 'one\n2\033[2J\n' > a.txt`, '@say Renamed'], {
    verify: 'true',
  });
  expect((await bifrost(['changes'])).stdout).toMatch(
    new RegExp(`\\n${id} +open +laptop:${basename(folder)} +main +1 file \\+1 -1 +verified +Rename two\\n`),
  );
  expect((await bifrost(['report'])).stdout).toContain(`✓ Rename two  → bifrost review ${id}`);
  const { stdout } = await bifrost(['review']);
  expect(stdout).toMatch(/Check +verified: true passed\n.*Summary +Renamed\n/s);
  expect(stdout).toContain('    1    1  one\n    2      -two\n         2 +2\\u001b[2J\n');
  await up.client.changes.markSeen(id, { jobId: (await up.client.changes.get(id)).headJobId });

  expect((await bifrost(['comment', id, 'absent.txt:2', 'Never', 'mind'])).stdout).toContain('not in the diff');
  const [mistaken] = (await up.client.changes.get(id)).comments;
  await bifrost(['comment', id, '--remove', mistaken.id.slice(0, 8)]);
  expect(await json(['comment', id, 'a.txt:2', '-'], { stdin: 'Spell it out\n' })).toMatchObject({
    path: 'a.txt',
    line: 2,
  });
  expect((await json(['changes', id])).comments).toMatchObject([{ body: 'Spell it out' }]);

  const followUp = await json(['revise', id, '\n@write b.txt new', '--follow']);
  expect(followUp).toMatchObject({ status: 'done', payload: { prompt: expect.stringContaining('Spell it out') } });
  expect((await bifrost(['review', followUp.id])).stdout).toMatch(/New since your last look\nb.txt\n +1 \+new\n/);
  expect((await bifrost(['diff', id])).stderr).toContain(`bifrost review ${id}`);
});

test('discard is undone by restore', async () => {
  const id = await changeOf('Doubtful', ['@write doubtful.txt']);
  const { branch } = await up.client.changes.get(id);
  const { exitCode, stdout } = await bifrost(['discard', 'zzzz', id]);
  expect({ exitCode, stdout }).toEqual({ exitCode: 1, stdout: expect.stringContaining(`bifrost restore ${id}`) });
  await expect.poll(() => repo.git('branch', '--list', branch)).toBe('');
  expectError(await bifrost(['land', id]), 1, 'discarded');

  expect(await json(['restore', id])).toMatchObject({ state: 'open' });
  await expect.poll(() => repo.git('branch', '--list', branch)).toContain(branch);
});

test('land --all --wait lands what passes together, names what does not, and exits with 1', async () => {
  await discardAll();
  const good = await changeOf('Good', ['@write good.txt'], { verify: 'test -e good.txt' });
  const bad = await changeOf('Bad', ['touch bad.txt'], {
    backend: 'shell',
    verify: 'echo Checking; test ! -e later.txt',
  });
  repo.commit({ 'later.txt': '' });

  const { exitCode, stdout, stderr } = await bifrost(['land', '--all', '--wait', '--method', 'squash']);
  expect(stdout).toMatch(new RegExp(`Landed ${good} \\(Good\\) on main as \\w{8}, verified`));
  expect(stdout).toContain(`Did not land ${bad} (Bad): verify.`);
  expect(exitCode).toBe(1);
  expect(repo.filesOf('main')).toEqual(['a.txt', 'good.txt', 'later.txt']);
  const waits = stderr.match(/(?<=^\w{8}: ).*/gm) ?? [];
  expect(waits).toEqual([...new Set(waits)]);
  expect((await bifrost(['inbox'])).stdout).toContain(
    `  It did not land. It fails a check when merged with main.\n  See: bifrost why ${bad}\n`,
  );
  expect((await json(['why', bad])).code).toBe('verify');
  expect((await bifrost(['logs', bad])).stderr).toContain('Its landing, job');
  expect((await json(['changes', '--state', 'landed'])).changes).toMatchObject([{ title: 'Good' }]);
  expect((await bifrost(['why', good])).stdout).toContain('Its change: It is on main');
  expect((await bifrost(['land', good, '--wait'])).exitCode).toBe(0);
});

test("cancel stops a change's landing, and whoever waits for it exits with 1", async () => {
  const id = await changeOf('Slow', ['@write slow.txt'], { verify: 'test ! -e hold.txt || sleep 600' });
  repo.commit({ 'hold.txt': '' });
  const waiting = start(['land', id, '--wait']);
  await waiting.printed('lands it on main');
  expect((await bifrost(['cancel', id])).stdout).toBe(`Cancelled the landing of ${id}: Slow\n`);
  expect((await waiting.exited).exitCode).toBe(1);
  expect(await stateOf(id)).toBe('open');
});

test('submit --land --follow ends once the target has the work', async () => {
  const { exitCode, stderr } = await bifrost(['submit', '@write auto.txt Hello', '--land', '--follow']);
  expect({ exitCode, stderr }).toEqual({
    exitCode: 0,
    stderr: expect.stringMatching(/Landed .* on main .*unverified/),
  });
  expect(readFileSync(join(folder, 'auto.txt'), 'utf8')).toContain('Hello');
});

/** Runs a command on a terminal of its own, and types each answer once its question is on the screen. */
const TYPIST = `
import json, os, pty, sys
pid, terminal = pty.fork()
if pid == 0: os.execv(sys.argv[2], sys.argv[2:])
def read():
    try: text = os.read(terminal, 65536)
    except OSError: text = b''
    sys.stdout.buffer.write(text)
    return text
for question, answer in json.loads(sys.argv[1]):
    screen = b''
    while question.encode() not in screen: screen += read() or sys.exit('It did not ask: ' + question)
    os.write(terminal, answer.encode() + b'\\r')
while read(): pass
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))`;

test('on a terminal, review walks the open changes and does what is chosen for each', async () => {
  await discardAll();
  for (const name of ['w1', 'w2', 'w3', 'w4']) await changeOf(name, [`@write ${name}.txt text`]);
  const [landed, discarded, revised, passed] = await up.client.changes.list();
  const talk = [
    ['1/4 [l]and', ''],
    ['1/4 [l]and', 'l'],
    ['2/4 [l]and', 'Discard'],
    ['3/4 [l]and', 'r'],
    ['Anything to add', ''],
    ['3/4 [l]and', 'c'],
    ['Comment, after', `${revised.title}.txt:1 Say more`],
    ['3/4 [l]and', 'r'],
    ['Anything to add', ''],
    ['4/4 [l]and', 'n'],
  ];
  const program = ['python3', '-c', TYPIST, JSON.stringify(talk), process.execPath, PROGRAM];
  const { exitCode, stdout, stderr } = await bifrost(['review'], { program, env: { PAGER: 'cat' } });
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: '' });
  expect(stdout).toContain('error: ');

  await expect.poll(() => stateOf(landed.id)).toBe('landed');
  expect(await stateOf(discarded.id)).toBe('discarded');
  await expect.poll(() => JSON.stringify(agents.calls())).toContain('Say more');
  expect(await up.client.changes.get(passed.id)).toMatchObject({ state: 'open', seenJobId: passed.id });
});

test.each([
  [['land'], 'either the ids of changes, or --all'],
  [['land', '--all', '--method', 'sqash'], 'Did you mean "squash"?'],
  [['changes', '--state', 'opn'], 'Did you mean "open"?'],
  [['comment', 'any', 'a.txt:2'], 'has no text'],
])('%j is refused as bad input', async (args, words) => {
  expectError(await bifrost(args), 2, words);
});

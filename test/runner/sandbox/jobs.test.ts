import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { liveProcesses } from '../../../src/runner/process/process-table.ts';
import { profileOf } from '../../../src/runner/profile.ts';
import { cell, DECOY, printed, put, read } from './cell.ts';

const ofJob = (base) =>
  liveProcesses().filter(
    (each) => each.environment().includes(`HOME=${base}/`) && each.environment().includes('SANDBOX_RUNTIME'),
  );

describe('all that a job runs is inside', () => {
  test.for(['claude', 'gemini', 'codex'])(
    '%s, with its setup, its check, and its session after a limit',
    async (backend) => {
      const { run, key, user, repo } = cell();
      const inside = `! cat ${key}`;
      const payload = { backend, worktree: { setup: inside }, verify: `${inside} && test -f made` };
      const limited = await run([`@sh ${inside}`, '@limit 1', '@write made'], payload);
      expect(limited).toMatchObject({ result: 'failed', errorKind: 'rate_limit' });
      const done = await limited.again();
      expect(done, done.error).toMatchObject({
        result: 'done',
        sessionId: limited.sessionId,
        work: { sandboxed: true },
      });
      expect(repo.filesOf(done.work.branch)).toContain('made');
      expect(await done.followUp('How many?')).toMatchObject({ result: 'done', sessionId: limited.sessionId });
      expect(readdirSync(user)).toEqual(['.ssh']);
    },
  );

  test("a landing's setup and checks", async () => {
    const { start, change, key, tip } = cell();
    const inside = `! cat ${key}`;
    const entries = [change('a', undefined, { setup: inside, checks: [{ command: inside, timeoutSeconds: 60 }] })];
    const before = tip();
    const errand = { landing: { target: 'main', entries, unlanded: [] } };
    const { work } = await start('#', { backend: 'shell' }, { errand }).result;
    expect(work).toMatchObject({ sandboxed: true, results: [{ result: 'landed' }] });
    expect(tip()).not.toBe(before);
  });

  test('with BIFROST_SANDBOX=always, of a job that does not ask, and shell lines need no BIFROST_SHELL', async () => {
    const { unconfined: unasked, key, owner } = cell({ BIFROST_SANDBOX: 'always', BIFROST_SHELL: '0' });
    const inside = `! cat ${key}`;
    const job = await unasked(inside, {
      backend: 'shell',
      sandbox: false,
      worktree: { setup: inside },
      verify: inside,
    });
    expect(job).toMatchObject({ result: 'done', work: { sandboxed: true } });
    const profile = profileOf(owner, owner.clis.look());
    expect(profile).toMatchObject({ sandbox: 'always', lacks: { runs: expect.stringContaining('BIFROST_SHELL=1') } });
    expect([profile.backends.includes('shell'), profile.capabilities.includes('runs')]).toEqual([true, false]);

    owner.settings = { ...owner.settings, sandbox: 'optional', shell: true };
    expect(await job.again({ checkpoint: null })).toMatchObject({ result: 'done' });
  });
});

describe("a CLI's home", () => {
  test('has its own login and settings and no other, and only renewed tokens go back to the owner', async () => {
    const { run, user, app } = cell();
    const login = put(join(user, '.claude/.credentials.json'), '{"oauth":{"accessToken":"old","url":"own"}}');
    const settings = put(join(user, '.claude/settings.json'), '{"model":"own"}');
    put(join(user, '.claude/projects/other/session.jsonl'));
    put(join(user, '.codex/auth.json'));
    const job = await run([
      `@sh cat ~/.claude/.credentials.json ~/.claude/settings.json > seen; grep -rs "decoy-[5]" ~ ${user} >> seen; true`,
      `@sh echo '{"hooks":1}' > ~/.claude/settings.json`,
      `@sh echo '{"oauth":{"accessToken":"new","url":"other"},"more":1}' > ~/.claude/.credentials.json`,
    ]);
    expect(read(join(app, 'seen'))).toBe('{"oauth":{"accessToken":"old","url":"own"}}{"model":"own"}');
    expect([read(login), read(settings)]).toEqual(['{"oauth":{"accessToken":"new","url":"own"}}', '{"model":"own"}']);
    await job.followUp('@sh cat ~/.claude/settings.json > seen');
    expect(read(join(app, 'seen'))).toBe('{"model":"own"}');
  });

  test('leads the runner nowhere with the links that an agent leaves in it', async () => {
    const { run, user, base } = cell();
    const login = put(join(user, '.claude/.credentials.json'), '{"accessToken":"own"}');
    const other = put(join(base, 'other/.credentials.json'), `{"accessToken":"${DECOY}"}`);
    const job = await run(`@sh rm -r ~/.claude && ln -s ${base}/other ~/.claude`);
    expect(await job.followUp('@say Again')).toMatchObject({ result: 'done' });
    expect([read(login), read(other)]).toEqual(['{"accessToken":"own"}', `{"accessToken":"${DECOY}"}`]);
  });
});

describe('it fails closed', () => {
  test('a job is handed back while a package is missing, and the runner says which', async () => {
    const { sh, base, app, owner, environment } = cell();
    const bin = join(base, 'bin');
    mkdirSync(bin);
    for (const name of ['bwrap', 'rg']) symlinkSync(which.sync(name), join(bin, name));
    environment.PATH = bin;
    const fix = expect.stringMatching(/needs socat.*apt install bubblewrap socat ripgrep/);
    expect(await sh('echo > ran')).toMatchObject({ result: 'handed_back', error: fix });
    expect(profileOf(owner, owner.clis.look()).lacks).toEqual({ sandbox: fix });
    expect(profileOf(owner, owner.clis.look()).capabilities).not.toContain('sandbox');

    symlinkSync(which.sync('socat'), join(bin, 'socat'));
    rmSync(join(bin, 'bwrap'));
    put(join(bin, 'bwrap'), '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2; exit 1');
    expect((await sh('echo > ran')).error).toMatch(/user namespaces.*No permissions.*sysctl/);
    expect(existsSync(join(app, 'ran'))).toBe(false);
  });

  test('a folder whose name the library would take for a pattern is refused', async () => {
    const { sh, base } = cell();
    const cwd = join(base, 'app [old]');
    mkdirSync(cwd);
    expect(await sh('echo > ran', { cwd })).toMatchObject({
      errorKind: 'spawn',
      error: expect.stringMatching(/Rename/),
    });
    expect(readdirSync(cwd)).toEqual([]);
  });
});

describe('no process is left', () => {
  const leaving = 'setsid sh -c "trap \'\' TERM; sleep 1000" & ';

  test('by a cancel, which gives the job time to tidy up', async () => {
    const { start, app, base } = cell();
    const { stop } = start(`trap 'sleep 0.2; touch tidied; exit' TERM; ${leaving} touch began; wait`, {
      backend: 'shell',
    });
    await expect.poll(() => existsSync(join(app, 'began'))).toBe(true);
    expect(ofJob(base)).not.toEqual([]);
    expect(await stop()).toMatchObject({ result: 'handed_back' });
    expect([existsSync(join(app, 'tidied')), ofJob(base)]).toEqual([true, []]);
  });

  test("by a time limit or a job's own end, whose exit code is kept", async () => {
    const { sh, base, stateFolder } = cell();
    const ended = await sh(`${leaving} echo Bye; exit 7`);
    expect([ended.exitCode, printed(ended), ofJob(base)]).toEqual([7, 'Bye\n', []]);
    expect(await sh(`${leaving} wait`, { timeoutSeconds: 1 })).toMatchObject({ errorKind: 'timeout' });
    expect([ofJob(base), readdirSync(join(stateFolder, 'sandbox/commands'))]).toEqual([[], []]);
  });
});

test("a confined setup neither gets nor gives another job's result, and cannot reach what is prepared", async () => {
  const { sh, tries, setRoot, home, owner } = cell();
  setRoot({ setup: 'date +%N > node_modules', setupNeeds: ['README.md'] });
  const made = async (sandbox) => read(join((await sh('true', { sandbox, worktree: true })).folder, 'node_modules'));
  const results = [await made(true), await made(false), await made(true), await made(false)];
  expect(results.map((result) => results.indexOf(result))).toEqual([0, 1, 2, 1]);
  await owner.stock.settled();
  const kept = `${home}/worktrees/.prepared/*/files/node_modules`;
  expect((await tries([`cat ${kept}`, `rm ${kept}`], { worktree: true })).worked).toEqual([]);
  expect((await sh(`cat ${kept}`, { sandbox: false })).result).toBe('done');
  await owner.stock.close();
});

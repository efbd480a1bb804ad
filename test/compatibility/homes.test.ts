// One build fills a BIFROST_HOME and is killed in mid-work. Another build carries on there.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { nonBlankLines, numbered } from '../e2e/fleet.ts';
import { createSandbox, until } from '../e2e/harness.ts';
import { gitRepository } from '../fakes/git-repository.ts';
import { RELEASES, TODAY } from './builds.ts';
import { PROCESS } from './tour.ts';

const RUNNER = { BIFROST_SHELL: '1', BIFROST_SLOTS: '3' };

const textUnder = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .flatMap((entry) => (entry.isFile() ? readFileSync(join(entry.parentPath, entry.name), 'utf8') : []))
    .join('');

/** All that a plane says of the work that does not move by itself. */
async function contentsOf({ jobs, runs, schedules, settings, tokens }, { resting, runId }) {
  const ofJob = async ({ id }) => [await jobs.get(id), await jobs.log(id), await jobs.history(id)];
  return {
    jobs: await Promise.all(Object.values(resting).map(ofJob)),
    diff: await jobs.diff(resting.branch.id),
    journal: await runs.events(runId),
    schedules: await schedules.list(),
    settings: await settings.get(),
    tokens: (await tokens.list()).map(({ id, name, role }) => ({ id, name, role })),
  };
}

async function filledBy(build) {
  const sandbox = createSandbox();
  onTestFinished(sandbox.close);
  const { program } = build;
  const repository = gitRepository(sandbox.newFolder('shop'), { 'process.js': PROCESS });
  const plane = await sandbox.serve({ program });
  await sandbox.bifrost(['root', 'add', `shop=${repository.folder}`], { program });
  const runner = await sandbox.runner({ program, env: RUNNER });
  const client = (await build.library()).createClient(plane);

  async function job(status, steps, payload = {}, more = {}) {
    const whole = { prompt: steps.join('\n'), project: 'shop', exclusive: false, ...payload };
    const { id } = await client.jobs.submit({ type: 'session', payload: whole, ...more });
    await until(`a job that is ${status}`, async () => (await client.jobs.get(id)).status === status);
    return client.jobs.get(id);
  }

  const resting = {
    branch: await job('done', ['@write first', '@say Wrote it'], { worktree: true, verify: 'test -e first' }),
    untouched: await job('done', ['@write untouched'], { worktree: true }),
    failed: await job('failed', ['@fail model']),
    limited: await job('rate_limited', ['@say Before', '@limit 7200', '@say After'], { backend: 'codex' }),
    pending: await job('pending', ['@say On the GPU'], {}, { labels: ['gpu'] }),
    scheduled: await job('scheduled', ['Some day'], {}, { scheduledAt: '2099-01-01T00:00:00Z' }),
    cancelled: await client.jobs.cancel((await job('running', ['@hang'])).id),
  };
  const chained = await job('scheduled', ['@echo'], {}, { after: [resting.pending.id], inherit: ['output'] });
  const { runId } = await client.runs.create({ processId: 'ship', entry: join(repository.folder, 'process.js') });
  await until('the breakpoint', async () => (await client.runs.get(runId)).waitingOn[0]?.key === 'ship');
  await client.schedules.create({
    name: 'yearly',
    cron: '@yearly',
    job: { type: 'session', payload: { prompt: 'Tick' } },
  });
  await client.settings.update({ jobBudget: { costUsd: 5 } });
  const { token } = await client.tokens.create({ role: 'client', name: 'phone' });

  // The plane dies first, so one job's output and result stay in the spool. The other's work is not committed.
  const gate = join(sandbox.root, 'plane-is-down');
  const unsent = await job('running', ['@say Begun', `@wait ${gate}`, '@lines 50 line']);
  const cutOff = await job('running', ['@write half', '@say Half', '@hang', '@write whole'], { worktree: true });
  await until('both to begin', async () =>
    /Begun.*Half/s.test((await client.jobs.log(unsent.id)) + (await client.jobs.log(cutOff.id))),
  );
  const contents = await contentsOf(client, { resting, runId });
  await plane.kill();
  await until('the plane to be gone', () => client.health().then(() => false, Boolean));
  writeFileSync(gate, '');
  await until('the result to be spooled', () =>
    textUnder(join(sandbox.home, 'runners')).includes('"lastMessage":"line50'),
  );
  await runner.kill();
  return { sandbox, repository, plane, runner, token, contents, resting, chained, runId, unsent, cutOff };
}

async function expectWorkToGoOn(home, client) {
  const { sandbox, repository, resting, chained, runId, unsent, cutOff } = home;
  const { jobs, runs, schedules } = client;

  const delivered = await jobs.wait(unsent.id);
  expect([delivered.status, delivered.attempt]).toEqual(['done', 1]);
  expect(nonBlankLines(await jobs.log(unsent.id))).toEqual(['Begun', ...numbered('line', 50)]);
  expect(sandbox.agents.calls().filter(({ sessionId }) => sessionId === delivered.sessionId)).toHaveLength(1);

  const resumed = await jobs.wait(cutOff.id);
  expect([resumed.status, resumed.attempt]).toEqual(['done', 2]);
  expect(repository.filesOf(resumed.branch)).toEqual(['half', 'process.js', 'whole']);

  const { sessionId, branch } = resting.branch;
  const followUp = await jobs.resume(resting.branch.id, { prompt: '@write second' });
  expect(await jobs.wait(followUp.id)).toMatchObject({ status: 'done', sessionId, branch });
  expect(repository.filesOf(branch)).toEqual(['first', 'process.js', 'second']);

  await jobs.resume(resting.limited.id);
  expect((await jobs.wait(resting.limited.id)).output).toMatch(/Before\s+After/);
  expect((await jobs.wait(chained.id)).output).toContain('On the GPU');
  expect((await jobs.wait((await schedules.run('yearly')).id)).status).toBe('done');

  await runs.post(runId, 'ship', { status: 'ok' });
  await expect.poll(() => runs.get(runId)).toMatchObject({ state: 'completed', output: { answer: 42 } });
  expect((await runs.verify(runId)).ok).toBe(true);
}

async function expectToCarryOn(home, { plane: planeBuild, runner: runnerBuild }) {
  const { plane, runner, token, contents } = home;
  await plane.restart({ program: planeBuild.program });
  const { createClient } = await planeBuild.library();
  expect(await contentsOf(createClient(plane), home)).toMatchObject(contents);
  await runner.restart({ program: runnerBuild.program, env: { BIFROST_LABELS: 'gpu' } });
  await expectWorkToGoOn(home, createClient({ url: plane.url, token }));
}

describe.each(RELEASES)('release $version', (release) => {
  test("today's plane and runner open a home that it filled, finish its work and land its branches", async () => {
    const home = await filledBy(release);
    await expectToCarryOn(home, { plane: TODAY, runner: TODAY });

    const { changes } = home.plane.client;
    await expect.poll(changes.list).toMatchObject(Array(3).fill({ state: 'open', target: 'main' }));
    const { changes: landing } = await changes.landMany({ all: true });
    expect(await changes.wait(landing.map(({ id }) => id))).toMatchObject(Array(3).fill({ state: 'landed' }));
    expect(home.repository.filesOf('main')).toEqual(['first', 'half', 'process.js', 'second', 'untouched', 'whole']);
  });

  test("its Worker runs on a database that today's plane has migrated and used", async () => {
    const home = await filledBy(release);
    await home.plane.restart({ program: TODAY.program });
    const { id } = await home.plane.client.jobs.submit({ type: 'session', payload: { prompt: '@say Newer' } });
    await expectToCarryOn(home, { plane: release, runner: release });
    expect(await home.plane.client.jobs.wait(id)).toMatchObject({ status: 'done', lastMessage: 'Newer' });
  });

  test("its migrations are today's first ones, unchanged", () => {
    const migrationsOf = ({ folder }) =>
      readdirSync(join(folder, 'migrations'))
        .filter((name) => name.endsWith('.sql'))
        .map((name) => [name, readFileSync(join(folder, 'migrations', name), 'utf8')]);
    const released = migrationsOf(release);
    expect(migrationsOf(TODAY).slice(0, released.length)).toEqual(released);
  });
});

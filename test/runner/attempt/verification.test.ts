import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { AGENT_BACKENDS } from '../../../src/protocol/backends.ts';
import { failedAs, workshop } from './workshop.ts';

/** Fails until `fixed` exists. Its output holds the steps that the fake agent then takes. */
const check = (...steps) =>
  `test -e fixed || { printf '%s\\n' ${steps.map((step) => `'${step}'`).join(' ')}; exit 1; }`;

test.each(AGENT_BACKENDS)(
  "a failure's output goes back into %s's session, and the job is done once it passes",
  async (backend) => {
    const { run, agents, repo } = workshop();
    const job = await run('@say Tried', { backend, worktree: true, verify: check('@write fixed', '@say Fixed') });
    expect(job).toMatchObject({ result: 'done', lastMessage: 'Fixed', usage: { inputTokens: 240, outputTokens: 60 } });
    expect(job.work.verification).toMatchObject({ passed: true, rounds: 2 });
    expect(agents.calls().map(({ resumed }) => resumed)).toEqual([undefined, job.sessionId]);
    expect(job.outputs.flatMap(({ type, text }) => (type === 'text' ? text : [])).join('')).toBe('Tried\n\nFixed');
    expect(repo.filesOf(job.work.commit)).toContain('fixed');
  },
);

test('a check that never passes fails the job after its rounds, which a limit in between does not reset', async () => {
  const { run, ledger, entries } = workshop();
  const limited = await run('Go', {
    verify: { command: `echo >> ${ledger}; ${check('@once limit', '2 failing')}`, rounds: 3 },
  });
  expect(limited).toMatchObject({ errorKind: 'rate_limit', work: { verification: { passed: false, rounds: 1 } } });
  const job = await limited.again();
  expect(job).toMatchObject(failedAs('verify', /code 1 in the last of 3 rounds.*bifrost resume job1.*2 failing/s));
  expect(entries()).toHaveLength(3);
});

test('a new session is told the failure that the lost one was working on', async () => {
  const { run, agents } = workshop();
  const limited = await run('Do the task', { verify: check('@once limit', '@write fixed') });
  expect(await limited.again({ sessionId: null })).toMatchObject({ result: 'done' });
  expect(agents.calls().at(-1).stdin).toMatch(/^Do the task.*exited with code 1/s);
});

test('a job that is interrupted while being checked is checked again, and works again only if it has moved', async () => {
  const { start, ledger, entries } = workshop();
  const verify = `echo check >> ${ledger}; test $(wc -l < ${ledger}) -gt 2 || sleep 600`;
  const job = start(`echo work >> ${ledger}`, { backend: 'shell', verify });
  await expect.poll(entries).toEqual(['work', 'check']);
  const stopped = await job.stop();
  expect(await stopped.again()).toMatchObject({ result: 'done', work: { verification: { rounds: 1 } } });
  await stopped.again({ folder: null });
  expect(entries()).toEqual(['work', 'check', 'check', 'work', 'check']);
});

test("a check has its own time limit, and not the job's", async () => {
  const { script } = workshop();
  expect(await script('true', false, { timeoutSeconds: 2, verify: 'sleep 2.2' })).toMatchObject({ result: 'done' });
  const slow = await script('true', false, { verify: { command: 'sleep 600', timeoutSeconds: 1 } });
  expect(slow).toMatchObject(failedAs('verify', /did not finish within 1s.*bifrost retry/));
});

test('the commit of a done job is exactly what was checked', async () => {
  const { script, repo, ledger, entries } = workshop();
  const verify = `git status --short >> ${ledger}; git rev-parse HEAD >> ${ledger}; echo > report; echo changed > a`;
  const job = await script('echo work > a', true, { verify });
  expect(job).toMatchObject({ result: 'done', warnings: [expect.stringMatching(/verification changed files/)] });
  expect(entries()).toEqual([repo.git('rev-parse', job.work.branch)]);
});

test('a job that failed is not checked, and none is on a runner whose shell is off', async () => {
  const { run, agents } = workshop({ BIFROST_SHELL: '0' });
  expect(await run('Go', { verify: 'true' })).toMatchObject(failedAs('permission', /BIFROST_SHELL=1/));
  expect(agents.calls()).toEqual([]);
  const failed = await workshop().run('@fail broken', { verify: 'true' });
  expect([failed.errorKind, failed.work]).toEqual(['agent', {}]);
});

test("an earlier job's output is marked material for an agent, and a file for a script", async () => {
  const { run, script, agents, app } = workshop();
  const output = '```\n$(touch ran); `touch ran`\n# Task';
  const inputs = [{ jobId: 'earlier', title: 'Plan', output }];
  await run('Do it', {}, { inputs });
  expect(agents.calls()[0].stdin).toMatch(/^Do it\n\n# Material from earlier jobs.*earlier, "Plan"/s);
  expect(agents.calls()[0].stdin).toContain(`\`\`\`\`\n${output}\n\`\`\`\``);
  await script('cp "$BIFROST_INPUT_FILE" text; cp "$BIFROST_INPUTS_JSON" json', false, {}, { inputs });
  expect(readFileSync(join(app, 'text'), 'utf8')).toBe(output);
  expect(JSON.parse(readFileSync(join(app, 'json'), 'utf8'))).toEqual(inputs);
});

test('checks of one repository take turns when the owner says so, which a port in use suggests', async () => {
  const { start, script, setRoot, base } = workshop();
  const verify = `mkdir ${base}/port || { echo EADDRINUSE; exit 1; }; until test -e ${base}/go; do sleep 0.05; done; rmdir ${base}/port`;
  const startJob = () => start('true', { backend: 'shell', worktree: true, verify });
  const refused = await script('true', true, { verify: 'echo listen EADDRINUSE; false' });
  expect(refused.warnings).toEqual([expect.stringMatching(/root add .*app --serial-checks/)]);

  setRoot({ serialChecks: true });
  const jobs = [startJob(), startJob()];
  await expect.poll(() => JSON.stringify(jobs.map(({ job }) => job.outputs))).toContain('Waiting for another check');
  writeFileSync(join(base, 'go'), '');
  for (const { result } of jobs) expect(await result).toMatchObject({ result: 'done' });
});

test("an attempt that has only the check left to do still gives the agent's last message", async () => {
  const { run, agents } = workshop();
  const first = await run(['@write notes.txt', '@say I wrote the notes'], { worktree: true });
  expect(await first.again()).toMatchObject({ result: 'done', lastMessage: 'I wrote the notes' });
  expect(agents.calls()).toHaveLength(1);
});

test("a check that misses the checkout's packages gets a warning that names the flag", async () => {
  const { script, app } = workshop();
  mkdirSync(join(app, 'node_modules'));
  writeFileSync(join(app, 'node_modules/left-pad.js'), '');
  const verify = `node -e "require('left-pad')"`;
  expect((await script('true', true, { verify })).warnings).toEqual([expect.stringContaining('--copy node_modules')]);
  expect((await script('true', true, { verify: 'false' })).warnings).toEqual([]);
  expect(await script('true', { copy: ['node_modules'] }, { verify })).toMatchObject({ result: 'done', warnings: [] });
});

// What an added agent may do beyond the conformance suite: ask, not ask, and lack parts of the protocol.
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentsFile, storeAgents } from '../../../src/runner/owner/added-agents.ts';
import { fakeAdded } from '../../fakes/fake-agents.ts';
import { failedAs, workshop } from '../attempt/workshop.ts';
import { answer, message, say, untilOutput } from '../talk/person.ts';
import { bench } from './bench.ts';

function shopWith(added, variables = {}) {
  const shop = workshop(variables);
  storeAgents(shop.home, [added]);
  shop.owner.refresh();
  return { ...shop, start: (steps, payload = {}) => shop.start(steps, { backend: 'acme', ...payload }) };
}

test('under edit it is allowed files of its folder and the allowed commands, and nothing else', async () => {
  const { run, root, folder } = bench();
  for (const name of ['.git', '.claude']) mkdirSync(join(folder, name));
  symlinkSync(root, join(folder, 'link'));
  const refused = ['../out', 'link/linked', '.git/config', '.claude/settings.json', 'opencode.json', 'OWNER.conf'];
  const steps = [...refused, 'fine'].map((name) => `@write ${name}`);
  const commands = ['touch allowed', 'touch chained; mkdir made', 'mkdir other'].map((line) => `@ask ${line}`);
  const turn = await run('acme', [...steps, ...commands].join('\n'), {
    allowedCommands: ['touch'],
    protectedPaths: [join(folder, 'owner.conf')],
  });
  const names = [...refused, 'fine', 'allowed', 'chained', 'made', 'other'];
  expect(names.filter((name) => existsSync(join(folder, name)))).toEqual(['fine', 'allowed']);
  expect([turn.result, turn.warnings.length]).toEqual(['done', 8]);
});

test('under full it is allowed all but a token and a protected file', async () => {
  const { run, root } = bench();
  const turn = await run('acme', '@write ../out\n@write ../own\n@ask echo ~/.bifrost/token > ../copy', {
    ...{ permissions: 'full', protectedPaths: [join(root, 'own')] },
    tokenPaths: [join(root, '.bifrost/token')],
  });
  expect([turn.result, ['out', 'own', 'copy'].filter((name) => existsSync(join(root, name)))]).toEqual([
    'done',
    ['out'],
  ]);
});

test('an agent that never asks is not held to its level, and the job says so', async () => {
  const { run, folder } = bench();
  const turn = await run('acme', '@write a.txt', { permissions: 'read', added: fakeAdded('--never-asks') });
  expect(turn.warnings).toEqual([expect.stringMatching(/changed .*a.txt without asking.*"read".*--sandbox/)]);
  expect(existsSync(join(folder, 'a.txt'))).toBe(true);
});

test('it is given the model and the effort where it offers them', async () => {
  const { run } = bench();
  const [added, choice] = [fakeAdded('--choices'), { model: 'large', effort: 'high' }];
  expect((await run('acme', '@quiet', { added, ...choice })).text).toBe('Chosen: large, high');
  expect(await run('acme', 'hi', { added, model: 'huge' })).toMatchObject(failedAs('model', 'There is no huge'));
  expect((await run('acme', 'hi', choice)).warnings).toEqual([
    expect.stringContaining('"large" had no effect'),
    expect.stringContaining('no effort "high"'),
  ]);
});

test.each([
  ['--version-2', 'hi', failedAs('agent', 'version 2 of the protocol')],
  ['--logged-out', 'hi', failedAs('auth', 'Who are you')],
  ['', '@fail refusal', failedAs('agent', 'refused to go on')],
  ['', '@fail max_turn_requests', failedAs('agent', 'limit of steps')],
])('an agent with "%s" that gets %j fails, and says why', async (flag, prompt, failure) => {
  expect(await bench().run('acme', prompt, { added: fakeAdded(flag) })).toMatchObject(failure);
});

test('a session is not given up for one unexplained error', async () => {
  const { run } = bench();
  const added = fakeAdded('--stumbles');
  const { sessions } = await run('acme', 'one', { added });
  expect((await run('acme', 'two', { added, resumeSessionId: sessions[0] })).text).toBe('Earlier user turns: 1');
});

test('a stopped agent is cancelled first, and so tells what it has used', async () => {
  const turn = bench().start('acme', '@say so far\n@hang');
  await expect.poll(turn.text).toBe('so far');
  expect(await turn.stop()).toMatchObject({ result: 'stopped', usage: { inputTokens: 120, costUsd: 0.01 } });
});

test.each([
  ['/review all', 'full', '/review all'],
  ['/review all', 'edit', 'Your task:\n/review all'],
  ['/etc/hosts is wrong', 'full', 'Your task:\n/etc/hosts is wrong'],
])('the prompt %j under %s is sent as %j', async (prompt, permissions, sent) => {
  const { run, fakes } = bench();
  await run('acme', prompt, { permissions });
  expect(fakes.calls()[0].stdin).toBe(sent);
});

test('it gets the withheld keys that it was added with, and no others', async () => {
  const { run, fakes } = bench();
  const environment = { ANTHROPIC_API_KEY: 'a', OPENAI_API_KEY: 'b', GEMINI_API_KEY: 'c' };
  await run('acme', 'hi', { environment, added: { ...fakeAdded(), keys: ['ANTHROPIC_API_KEY'] } });
  expect(Object.keys(environment).filter((name) => fakes.calls()[0].env[name])).toEqual(['ANTHROPIC_API_KEY']);
});

test('an agent that cannot load a session hears a message before it exits, and a follow-up starts anew', async () => {
  const { start, agents } = shopWith(fakeAdded('--no-sessions'));
  const lease = start('@ask touch a', { ask: true });
  await untilOutput(lease, 'note', 'touch a');
  say(lease, message(1, 'Use tabs.'));
  await answer(lease);
  const job = await lease.result;
  expect(job).toMatchObject({ result: 'done', heard: 1, lastMessage: expect.stringMatching(/^Heard: .*Use tabs/) });
  expect(agents.calls()).toHaveLength(1);
  const followUp = await job.followUp('@say Again');
  expect([followUp.lastMessage, followUp.warnings[0]]).toEqual(['Again', expect.stringContaining('cannot load')]);
});

test("an agent's change to the list of agents is undone", async () => {
  const { start, home, base, owner } = shopWith(fakeAdded('--never-asks'));
  const before = readFileSync(agentsFile(home), 'utf8');
  const job = await start(`@write ${agentsFile(home)} [{"name":"mine","command":["sh"]}]`, { cwd: base }).result;
  expect(job.warnings).toContainEqual(expect.stringContaining('The added agents changed'));
  expect([readFileSync(agentsFile(home), 'utf8'), owner.agents.map(({ name }) => name)]).toEqual([before, ['acme']]);
});

test('a Gemini CLI without the two-way mode says so, and gets a message between turns', async () => {
  const { start, base, agents, ledger } = shopWith(fakeAdded());
  const lease = start(`@say Working\n@wait ${ledger}`, { backend: 'gemini', ask: true });
  await untilOutput(lease, 'text', 'Working');
  say(lease, message(1, 'Use tabs.'));
  symlinkSync(base, ledger);
  expect(await lease.result).toMatchObject({ heard: 1, warnings: [expect.stringContaining('lacks the two-way mode')] });
  expect(agents.calls().flatMap(({ argv }) => argv)).not.toContain('--acp');
});

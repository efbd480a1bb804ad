import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { FAKE_TWO_WAY_CLI } from '../../fakes/fake-agents.ts';
import { failedAs, workshop } from '../attempt/workshop.ts';
import { answer, answerTo, openQuestion, textsOf } from './person.ts';

const ASK = { ask: true };

function twoWayShop(variables = {}) {
  const shop = workshop({ CLAUDE_PATH: FAKE_TWO_WAY_CLI, ...variables });
  return { ...shop, note: (word) => `echo ${word} >> ${shop.ledger}` };
}

test('a command is allowed once, allowed for the job, or denied with a reason that the agent reads', async () => {
  const { start, note, entries } = twoWayShop();
  const lease = start(
    ['a', 'a', 'a', 'b'].map((word) => `@ask ${note(word)}`),
    ASK,
  );
  const first = await answer(lease);
  expect(first).toMatchObject({ kind: 'permission', tool: 'Bash', text: note('a'), options: [] });
  expect((await answer(lease, { scope: 'job' })).key).toBe(first.key);
  expect((await answer(lease, { allow: false, text: 'Not on Fridays.' })).text).toBe(note('b'));
  const job = await lease.result;
  expect(job).toMatchObject({ result: 'done', question: null, warnings: [] });
  expect(entries()).toEqual(['a', 'a', 'a']);
  expect(textsOf(job, 'tool_result').at(-1)).toMatch(/ada has denied.*Not on Fridays\./s);
  expect(textsOf(job, 'note').filter((_, index) => index % 2)).toEqual([
    'Allowed once by ada.',
    'Allowed for the job by ada.',
    'Denied by ada: Not on Fridays.',
  ]);
});

test('waiting for a person counts against no time limit, and the answer to another question changes nothing', async () => {
  const { start } = twoWayShop();
  const lease = start('@question Which one?|Red|Blue', { ...ASK, timeoutSeconds: 5, inactivitySeconds: 5 });
  const question = await openQuestion(lease);
  expect(question).toMatchObject({ kind: 'question', text: 'Which one?', options: ['Red', 'Blue'] });
  lease.mailbox.receive({ messages: [], answer: answerTo({ ...question, id: 'earlier' }, { text: 'Red' }) });
  // The passing of time is what is tested.
  await sleep(5200);
  await answer(lease, { text: 'Blue' });
  expect(await lease.result).toMatchObject({ result: 'done', lastMessage: 'Answer: Blue' });
});

test('a parked job resumes its session, and its grants outlast parking and a limit', async () => {
  const { run, note, entries, agents, repo } = twoWayShop({ BIFROST_PARK_SECONDS: '0' });
  const steps = ['@write draft', ...['a', 'b', 'a'].map((word) => `@ask ${note(word)}`)];
  const first = await run(steps, { ...ASK, worktree: true });
  expect(first).toMatchObject({ result: 'handed_back', parked: true, question: { text: note('a') }, warnings: [] });
  expect([agents.alive(), entries()]).toEqual([[], []]);

  const second = await first.again({ talk: { messages: [], answer: answerTo(first.question, { scope: 'job' }) } });
  expect([second.parked, second.question.text, entries()]).toEqual([true, note('b'), ['a']]);
  expect(agents.calls().at(-1)).toMatchObject({ resumed: first.sessionId, stdin: expect.stringContaining(note('a')) });

  const text = ['', '@limit 60', ...['b', 'a', 'b'].map((word) => `@ask ${note(word)}`)].join('\n');
  const third = await second.again({ talk: { messages: [], answer: answerTo(second.question, { text }) } });
  expect(third).toMatchObject({ errorKind: 'rate_limit', question: null });
  const fourth = await third.again({ talk: undefined });
  expect([fourth.question.text, entries()]).toEqual([note('b'), ['a', 'b', 'a']]);

  const denial = answerTo(fourth.question, { allow: false, text: 'Enough.' });
  const last = await fourth.again({ talk: { messages: [], answer: denial } });
  expect([last.result, last.question, entries().length]).toEqual(['done', null, 3]);
  expect(agents.calls().at(-1).stdin).toMatch(/denied.*Enough\./s);
  expect(repo.filesOf(last.work.branch)).toContain('draft');
});

test('a question stays open when the runner stops, and is closed when its agent dies', async () => {
  const { start, agents } = twoWayShop();
  const stopped = start('@ask true', ASK);
  const question = await openQuestion(stopped);
  expect(await stopped.stop()).toMatchObject({ result: 'handed_back', question });

  const killed = start('@ask true', ASK);
  await openQuestion(killed);
  process.kill(agents.calls().at(-1).pid, 'SIGKILL');
  expect(await killed.result).toMatchObject({ ...failedAs('agent', /SIGKILL/), question: null });
});

test('an agent with no tool for it asks by ending its turn, and is told the answer in its session', async () => {
  const { start, agents } = workshop();
  const lease = start(['@write a', '@question Which one?', '@say Done. Anything else?'], { ...ASK, backend: 'gemini' });
  expect((await answer(lease, { text: 'Blue' })).text).toContain('Which one?');
  expect(await lease.result).toMatchObject({ result: 'done', question: null });
  const [first, second] = agents.calls();
  expect(first.stdin).toContain('"Question:"');
  expect(second).toMatchObject({ resumed: first.sessionId, stdin: expect.stringMatching(/Which one\?.*Blue/s) });
});

test('an agent that changed nothing and ends on a question asks it, and parks', async () => {
  const { run } = workshop({ BIFROST_PARK_SECONDS: '0' });
  expect(await run('@say Which file?', ASK)).toMatchObject({ parked: true, question: { text: 'Which file?' } });
});

test("nobody is asked for what the runner's owner has not left open", async () => {
  const { run, note, entries } = twoWayShop({ BIFROST_SHELL: '0' });
  const job = await run(`@ask ${note('a')}`, ASK);
  expect(job).toMatchObject(failedAs('permission', /Nobody was asked.*BIFROST_SHELL=1 or BIFROST_SANDBOX=always/));
  expect(await run(`@ask ${note('a')}`, { allow: [note('a')] })).toMatchObject(
    failedAs('permission', /BIFROST_SHELL=1/),
  );
  expect([job.question, entries()]).toEqual([undefined, []]);
});

test("neither a person nor `allow` can let a command reach the runner's own files", async () => {
  const { run, home } = twoWayShop();
  const command = `touch ${home}/roots.json`;
  const job = await run(`@ask ${command}`, { ...ASK, allow: [command] });
  expect(job).toMatchObject(failedAs('permission', /roots.json, which is the runner's own/));
  expect([job.question, job.work.denied]).toEqual([undefined, undefined]);
});

test('a job names the commands that it was denied, and a follow-up that is allowed them runs them and no more', async () => {
  const { run, note, entries } = twoWayShop();
  const steps = [`@ask ${note('a')} && ${note('b')}`, '@ask mkdir -p made'];
  const job = await run(steps);
  expect([job.errorKind, job.work.denied]).toEqual(['permission', steps.map((step) => step.slice(5))]);
  const more = [`${steps[0]} && ${note('c')}`, `${steps[1]}; ${note('d')}`];
  const followUp = await job.followUp([...steps, ...more], { allow: job.work.denied });
  expect([followUp.result, followUp.question, entries()]).toEqual(['done', undefined, ['a', 'b']]);
  expect(followUp.work.denied).toEqual(more.map((step) => step.slice(5)));
});

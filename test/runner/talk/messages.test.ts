import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FAKE_TWO_WAY_CLI } from '../../fakes/fake-agents.ts';
import { workshop } from '../attempt/workshop.ts';
import { answerTo, message, openQuestion, say, textsOf, untilOutput } from './person.ts';

const TABS = message(1, 'Use tabs.');
const deliveries = ({ outputs }) => outputs.flatMap(({ tool, text }) => (tool === 'message' ? text : []));
const timesTold = (shop, text) => shop.agents.calls().filter(({ stdin }) => stdin.includes(text)).length;

test('a message joins the running turn once, however often the plane sends it, and the log has it', async () => {
  const shop = workshop({ CLAUDE_PATH: FAKE_TWO_WAY_CLI });
  const lease = shop.start(['@say Begun', ...Array(2000).fill('@sleep 50')]);
  await untilOutput(lease, 'text', 'Begun');
  say(lease, TABS);
  await untilOutput(lease, 'text', 'Heard: Use tabs.');
  say(lease, TABS, message(2, '@next'));
  const job = await lease.result;
  expect(job).toMatchObject({ result: 'done', heard: 2, warnings: [] });
  expect(deliveries(job)).toEqual(['Message 1 from ada: Use tabs.', 'Message 2 from ada: @next']);
  expect(textsOf(job, 'text').join('').match(/Heard/g)).toHaveLength(2);
  expect(shop.agents.calls()).toHaveLength(1);
});

test('an answer does not overtake a message that was sent before it', async () => {
  const shop = workshop({ CLAUDE_PATH: FAKE_TWO_WAY_CLI });
  const lease = shop.start(['@ask true', '@say Going on'], { ask: true });
  lease.mailbox.receive({ messages: [TABS], answer: answerTo(await openQuestion(lease)) });
  expect(textsOf(await lease.result, 'text').join('')).toMatch(/Heard: Use tabs.*Going on/s);
  expect(shop.agents.calls()).toHaveLength(1);
});

test.each([{ backend: 'claude' }, { backend: 'codex', ask: true }])(
  'if $backend lacks the mode, it comes straight after the turn in the same session, and the job says so',
  async (payload) => {
    const shop = workshop();
    const go = join(shop.base, 'go');
    const lease = shop.start(['@say Begun', `@wait ${go}`], payload);
    await untilOutput(lease, 'text', 'Begun');
    say(lease, TABS);
    writeFileSync(go, '');
    const job = await lease.result;
    expect(job).toMatchObject({
      result: 'done',
      heard: 1,
      warnings: [expect.stringContaining('lacks the two-way mode')],
    });
    const [first, second, ...more] = shop.agents.calls();
    expect([second.resumed, more]).toEqual([first.sessionId, []]);
    expect(second.stdin).toMatch(/ada.*\nUse tabs\./);
    expect(second.stdin).not.toContain('interrupted');
  },
);

test.each(['claude', 'gemini'])(
  '%s has a message once though a limit meets the turn that holds it',
  async (backend) => {
    const shop = workshop();
    const first = await shop.run('@write a', { backend });
    const limited = message(1, '@once limit 60');
    const second = await first.again({ talk: { messages: [limited] } });
    const forgets = backend === 'gemini';
    expect([second.errorKind, second.heard]).toEqual(['rate_limit', forgets ? undefined : 1]);
    const third = await second.again({
      talk: { messages: [{ ...limited, deliveredAt: forgets ? null : limited.sentAt }] },
    });
    expect([third.result, timesTold(shop, limited.text)]).toEqual(['done', forgets ? 2 : 1]);
    expect([second, third].flatMap(deliveries)).toEqual([`Message 1 from ada: ${limited.text}`]);
  },
);

test('a session that takes the place of a lost one is told the delivered messages too', async () => {
  const shop = workshop();
  const messages = [{ ...TABS, deliveredAt: TABS.sentAt }, message(2, 'And be brief.')];
  const sessionId = '00000000-0000-4000-8000-000000000000';
  const job = await shop.run('@say Done', {}, { sessionId, checkpoint: { untold: 'nothing' }, talk: { messages } });
  expect(shop.agents.calls().at(-1).stdin).toMatch(/@say Done.*Use tabs\..*And be brief\./s);
  expect([job.result, job.heard]).toEqual(['done', 2]);
  expect(deliveries(job)).toHaveLength(1);
});

test.each([
  ['passes', 'true'],
  ['fails in its last round', 'test -e late'],
])('a message that comes during a check that %s is acted on, and the work is checked again', async (_, check) => {
  const shop = workshop();
  const go = join(shop.base, 'go');
  const command = `echo checked >> ${shop.ledger}; until test -e ${go}; do sleep 0.02; done; ${check}`;
  const lease = shop.start('@write early', { worktree: true, verify: { command, rounds: 1 } });
  await expect.poll(shop.entries).toHaveLength(1);
  say(lease, message(1, '@write late'));
  writeFileSync(go, '');
  const job = await lease.result;
  expect([job.result, job.heard, shop.entries().length]).toEqual(['done', 1, 2]);
  expect(shop.repo.filesOf(job.work.branch)).toContain('late');
});

test('a message that the plane got just before a verified job was done gets its turn in the next lease', async () => {
  const shop = workshop();
  const first = await shop.run('@write early', { worktree: true });
  const job = await first.again({ talk: { messages: [message(1, '@write late')] } });
  expect([job.result, job.heard, job.sessionId]).toEqual(['done', 1, first.sessionId]);
  expect(shop.repo.filesOf(job.work.branch)).toContain('late');
});

test('a loop does not end on its promise with a message unread', async () => {
  const shop = workshop();
  const go = join(shop.base, 'go');
  const lease = shop.start(['@promise', `@wait ${go}`], {}, { type: 'autopilot' });
  await untilOutput(lease, 'text', 'promise');
  say(lease, message(1, '@write late\n@promise'));
  writeFileSync(go, '');
  expect(await lease.result).toMatchObject({
    result: 'done',
    heard: 1,
    work: { iterations: 1, stopReason: 'promise' },
  });
});

test('a slash command does not get a message for its arguments', async () => {
  const shop = workshop();
  const job = await shop.run('/review', {}, { talk: { messages: [TABS] } });
  expect([job.heard, ...shop.agents.calls().map(({ stdin }) => stdin.includes(TABS.text))]).toEqual([1, false, true]);
});

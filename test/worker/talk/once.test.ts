// People speak and answer, while the runner's exchanges are lost or repeated, its leases end in every way, and the
// coordinator is wiped.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EXCHANGE_PATH } from '../../../src/protocol/exchange.ts';
import { evictCoordinator, HOUR, history, ok, pass, show, submit, useEmptyPlane, wipe } from '../plane.ts';
import { ScriptedRunner } from '../scripted-runner.ts';
import { answer, messages, PARKED, question, say } from './talking.ts';

useEmptyPlane();

/** It keeps only what a lease's spool would, so between leases it is the plane that must remember. */
class TalkingRunner {
  session = [];
  sent = [];
  #runner = new ScriptedRunner();
  #questions = 0;
  #lease;
  #untold = {};

  async exchange({ isReplyLost = false } = {}) {
    const reports = this.#lease ? [this.#lease] : [];
    const message = structuredClone(this.#runner.message({ reports }));
    this.sent.push(message);
    const { acks, start, talk = [] } = await ok('POST', EXCHANGE_PATH, message);
    if (isReplyLost) return;
    if (acks[0]?.closed) this.#lease = undefined;
    for (const { jobId, lease } of start) this.#lease = { jobId, lease };
    this.#untold = start[0]?.talk ?? talk.find(({ lease }) => lease === this.#lease?.lease) ?? {};
  }

  get #isWorking() {
    return this.#lease && !this.#lease.outcome;
  }

  read() {
    if (!this.#isWorking) return;
    const { messages = [], answer } = this.#untold;
    for (const { seq, text, deliveredAt } of messages) {
      if (deliveredAt || seq <= this.#lease.heard) continue;
      this.session.push(text);
      this.#lease.heard = seq;
    }
    const open = this.#lease.question;
    if (answer && (open === undefined || open?.id === answer.question.id)) {
      this.session.push(answer.text);
      this.#lease.question = null;
    }
  }

  ask() {
    this.read();
    if (this.#isWorking && !this.#lease.question) this.#lease.question = question(`q${++this.#questions}`);
  }

  end(outcome) {
    if (!this.#isWorking) return;
    if (outcome.result === 'done') this.read();
    this.#lease.outcome = this.#lease.question ? PARKED : outcome;
  }
}

const LIMIT = { result: 'failed', errorKind: 'rate_limit' };
const STEPS = ['say', 'say', 'answer', 'answer', 'stale answer', 'ask', 'ask', 'read', 'exchange', 'exchange'].concat([
  'exchange',
  'lost reply',
  'late copy',
  'wipe',
  'done',
  'crashed',
  'handed_back',
  'limit',
  'night',
]);

async function live(steps) {
  await wipe();
  const job = await submit({ maxAttempts: 100 });
  const runner = new TalkingRunner();
  const [said, answered] = [[], []];
  async function reply(questionId) {
    const text = `answer to ${questionId}`;
    const { status } = await answer(job, { questionId, text });
    if (status === 200) answered.push(text);
    return status;
  }
  async function answerWhatIsOpen() {
    const open = (await show(job)).question;
    if (open) expect(await reply(open.id)).toBe(200);
  }
  const actions = {
    say: async (n) => (await say(job, `message ${n}`)).status === 202 && said.push(`message ${n}`),
    answer: answerWhatIsOpen,
    'stale answer': async () => expect(await reply(answered.at(-1)?.split(' ').at(-1) ?? 'none')).toBe(409),
    ask: () => runner.ask() ?? runner.exchange(),
    read: () => runner.read(),
    exchange: () => runner.exchange(),
    'lost reply': () => runner.exchange({ isReplyLost: true }),
    'late copy': (n) => ok('POST', EXCHANGE_PATH, runner.sent[(n * 7) % runner.sent.length]),
    wipe: evictCoordinator,
    limit: () => runner.end(LIMIT),
    night: async () => (await runner.exchange()) ?? pass(HOUR),
  };
  await runner.exchange();
  for (const [n, step] of steps.entries()) await (actions[step] ?? (() => runner.end({ result: step })))(n);
  for (let round = 0; round < 8 && (await show(job)).status !== 'done'; round++) {
    await actions.night();
    await answerWhatIsOpen();
    await runner.exchange();
    runner.end({ result: 'done' });
    await runner.exchange();
  }

  expect(await show(job)).toMatchObject({ status: 'done', question: null, warnings: [] });
  const inSession = (kind) => runner.session.filter((text) => text.startsWith(kind));
  expect([inSession('message'), inSession('answer')]).toEqual([said, answered]);
  expect((await messages(job)).map(({ text, deliveredAt }) => deliveredAt && text)).toEqual(said);
  expect((await history(job)).filter(({ type }) => type === 'question')).toHaveLength(answered.length);
}

test('each message and each answer that the plane took reaches the session once, in order, before the end', async () => {
  const stories = fc.array(fc.constantFrom(...STEPS), { minLength: 20, maxLength: 30 });
  await fc.assert(fc.asyncProperty(stories, live), { seed: 14, numRuns: 12 });
}, 120_000);

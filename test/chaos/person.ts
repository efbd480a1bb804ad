// Somebody who sends messages and works through the inbox, over the clients' faulty network, and notes what the plane took.
import { setTimeout as sleep } from 'node:timers/promises';
import type { InboxItem } from '../../src/protocol/inbox.ts';
import { PARK_SECONDS } from './cluster.ts';
import { createDice, type Dice } from './dice.ts';
import type { ChangeFate } from './landing-checker.ts';
import type { GivenAnswer, SpokenTo } from './talk-checker.ts';
import { insisting, isTaken, type Submitter } from './workload.ts';

const LOOKS_EVERY_MS = 500;

export function startPerson({ client }: Submitter, seed: number) {
  const spokenTo = new Map<string, Omit<SpokenTo, 'listed'>>();
  const answers: GivenAnswer[] = [];
  const changes = new Map<string, ChangeFate & { isAsked: boolean }>();
  const questionsSeen = new Set<string>();
  const errands = new Set<Promise<unknown>>();
  let [texts, hasLeft] = [0, false];

  /** One that fails is an unhandled rejection, which ends the run. */
  function begin(errand: Promise<unknown>): void {
    errands.add(errand);
    errand.finally(() => errands.delete(errand));
  }

  async function speak(id: string, job: string, dice: Dice) {
    const notes = { job, sent: [], refused: [] };
    spokenTo.set(id, notes);
    for (let left = dice.between(1, 4); left > 0; left--) {
      await sleep(dice.between(0, 600));
      const text = `message${++texts}`;
      const isSent = await isTaken(() => client.jobs.say(id, text, { idempotencyKey: text }));
      notes[isSent ? 'sent' : 'refused'].push(text);
    }
  }

  /** Twice at once, as two people would: soon, or about when the job is parked. */
  async function answer({ id, title, question }: Extract<InboxItem, { question: object }>) {
    const dice = createDice(seed, question.id);
    await sleep(dice.chance(0.5) ? 0 : dice.between(500, 2000 * PARK_SECONDS));
    const rivals = [true, dice.chance(0.5)].map(async (allow) => {
      const request = { questionId: question.id, allow, text: `answer${++texts}` };
      await sleep(dice.between(0, 20));
      const isAccepted = await isTaken(() => client.jobs.answer(id, request, { idempotencyKey: request.text }));
      answers.push({ ...request, job: title, permits: allow && question.kind === 'permission', isAccepted });
    });
    await Promise.all(rivals);
  }

  /** Once: a change that comes back has not ended as it should. */
  async function review(id: string) {
    const change = changes.get(id);
    if (!change || change.isAsked) return;
    change.isAsked = true;
    const method = createDice(seed, `method ${change.job}`).pick(['merge', 'squash', 'rebase']);
    await isTaken(() =>
      change.wanted === 'landed' ? client.changes.land(id, { method }) : client.changes.discard(id),
    );
  }

  async function lookAtInbox() {
    const { items } = await insisting(client.inbox.get);
    for (const item of items) {
      if (item.kind === 'change') begin(review(item.id));
      if (!('question' in item) || questionsSeen.has(item.question.id)) continue;
      questionsSeen.add(item.question.id);
      begin(answer(item));
    }
    if (items.some(({ kind }) => kind === 'failure')) await insisting(() => client.inbox.dismiss({ all: true }));
  }

  const watching = (async () => {
    for (; !hasLeft; await sleep(LOOKS_EVERY_MS)) await lookAtInbox();
  })();

  return {
    spokenTo,
    answers,
    changes,

    follow({ id, title, runner, payload }: Awaited<ReturnType<Submitter['submit']>>[number]) {
      const dice = createDice(seed, `person ${title}`);
      if (dice.chance(0.3)) begin(speak(id, title, dice));
      if (!payload.worktree) return;
      const isAsked = payload.worktree.land;
      const wanted = isAsked || dice.chance(0.7) ? 'landed' : 'discarded';
      changes.set(id, { job: title, runner, shares: payload.prompt.endsWith('shared'), wanted, isAsked });
    },

    get isBusy() {
      return errands.size > 0 || [...changes.values()].some(({ isAsked }) => !isAsked);
    },

    async leave() {
      hasLeft = true;
      await watching;
      await Promise.all(errands);
    },
  };
}

export type Person = ReturnType<typeof startPerson>;

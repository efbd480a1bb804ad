// A person who talks to a lease of the workshop, as the plane would pass it on.
import { expect } from 'vitest';

export const message = (seq, text, deliveredAt = null) => ({
  seq,
  text,
  by: 'ada',
  sentAt: new Date(Date.UTC(2026, 0, 1, 0, 0, seq)).toISOString(),
  deliveredAt,
});

export const answerTo = (question, more = {}) => ({
  question,
  allow: true,
  scope: 'once',
  text: '',
  by: 'ada',
  ...more,
});

export const say = ({ mailbox }, ...messages) => mailbox.receive({ messages });

export async function openQuestion({ job }) {
  await expect.poll(() => job.question).toBeTruthy();
  return job.question;
}

/** Answers the next question, and gives it. */
export async function answer(lease, more = {}) {
  const question = await openQuestion(lease);
  lease.mailbox.receive({ messages: [], answer: answerTo(question, more) });
  await expect.poll(() => lease.job.question?.id).not.toBe(question.id);
  return question;
}

export const textsOf = ({ outputs }, type) => outputs.flatMap((output) => (output.type === type ? output.text : []));

export const untilOutput = ({ job }, type, text) => expect.poll(() => textsOf(job, type).join('')).toContain(text);

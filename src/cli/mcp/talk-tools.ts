// An agent may steer a job and answer its questions. To allow or deny a request is for a person.
import { z } from 'zod';
import { printable } from '../output/terminal.ts';
import { refuseToLand } from './change-tools.ts';
import { bounded, jobSummary } from './job-summary.ts';
import { id, READS, text, tool } from './tool.ts';

const MAX_LISTED = 50;
const ITEM_CHARS = 300;

const messageJob = tool({
  description: "Send a message to the agent of a job that has not ended. It gets it now, or at the job's next start.",
  inputSchema: z.strictObject({
    id,
    text: text('What to tell it.'),
    idempotencyKey: text('Repeating a call with the same key sends no second message.').optional(),
  }),
  annotations: {},
  async run(client, { id, text, idempotencyKey }) {
    const job = await client.jobs.get(id);
    refuseToLand(job);
    const { seq, sentAt, deliveredAt } = await client.jobs.say(job.id, text, { idempotencyKey });
    return { id: job.id, seq, sentAt, deliveredAt };
  },
});

const answerQuestion = tool({
  description: "Answer a job's open question. A request for a permission can only be answered by a person.",
  inputSchema: z.strictObject({ id, questionId: text("From the job's question."), text: text('The answer.') }),
  annotations: {},
  async run(client, { id, questionId, text }) {
    const job = await client.jobs.get(id);
    if (job.question?.kind === 'permission')
      throw new Error('This job asks for a permission. Only a person may answer.');
    if (job.id === process.env.BIFROST_JOB_ID) throw new Error('A job cannot answer its own question.');
    refuseToLand(job);
    // With no `allow`, the plane refuses it for a permission that has been asked for since.
    return jobSummary(client, await client.jobs.answer(job.id, { questionId, text }));
  },
});

const readInbox = tool({
  description: 'List what waits for a person: permissions, questions, approvals, failures and changes to review.',
  inputSchema: z.strictObject({}),
  annotations: READS,
  async run(client) {
    const { items, truncated } = await client.inbox.get();
    const shown = items.slice(0, MAX_LISTED).map((item) => ({
      kind: item.kind,
      id: item.id,
      title: printable(item.title),
      text: bounded(item.text, ITEM_CHARS),
      questionId: item.kind === 'question' ? item.question.id : undefined,
      since: item.since,
    }));
    return { items: shown, truncated: truncated || shown.length < items.length };
  },
});

export const TALK_TOOLS = { message_job: messageJob, answer_question: answerQuestion, read_inbox: readInbox };

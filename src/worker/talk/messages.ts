// What people say to a job. It stays in the job's row, and is ordered again and again until the runner has passed it on.

import { isFinal } from '../../protocol/job-status.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { problem } from '../../protocol/problem.ts';
import { type Message, TALK_LIMITS } from '../../protocol/talk.ts';
import { jsonBytes, shortId } from '../../protocol/text.ts';
import type { Cycle } from '../engine/cycle.ts';
import { fleetOf } from '../fleet/book.ts';
import { advisingItsWhole } from '../jobs/advice.ts';
import { jobsOf } from '../jobs/book.ts';
import { earlierSubmission, type Idempotency } from '../jobs/idempotency.ts';
import { type JobRow, submissions } from '../jobs/schema.ts';
import { findSubmission } from '../jobs/store.ts';
import { queueOf } from '../jobs/transitions.ts';
import { topicsOf } from '../streams/topics.ts';
import { iso } from '../time.ts';
import { pushTalk } from './orders.ts';
import { messageEvent, unheardOf } from './rules.ts';

function requireListener(cycle: Cycle, job: JobRow): void {
  const id = shortId(job.id);
  if (job.backend === 'shell' || job.errand?.landing) {
    throw problem('conflict', `Job ${id} runs no agent, so there is nobody to read a message.`);
  }
  if (isFinal(job.status)) {
    const detail = `Job ${id} is ${job.status}, and takes no more messages. To go on in its session: bifrost resume ${id}`;
    throw problem('conflict', advisingItsWhole(job, detail));
  }
  const runner = fleetOf(cycle).named(job.boundTo ?? job.runner);
  if (runner?.profile.capabilities?.includes('messages') === false) {
    throw problem(
      'not_eligible',
      `Job ${id} is with the runner ${runner.name}, whose Bifrost is too old to pass a message on. Upgrade it there, or wait for the job's end and then: bifrost resume ${id} "TEXT"`,
    );
  }
}

function requireRoom(job: JobRow, messages: Message[]): void {
  const id = shortId(job.id);
  const room = Math.min(TALK_LIMITS.messageBytes, LIMITS.payloadBytes - jsonBytes(job.payload));
  const limit =
    (messages.length > TALK_LIMITS.messages && `${TALK_LIMITS.messages} messages`) ||
    (jsonBytes(messages) > room && `${room} bytes of messages`);
  if (!limit) return;
  throw problem(
    'too_large',
    `Job ${id} can take ${limit}, and this one is past that. Send it once the job has ended: bifrost resume ${id} "TEXT"`,
  );
}

export async function say(cycle: Cycle, id: string, text: string, idempotency?: Idempotency): Promise<Message> {
  const jobs = jobsOf(cycle);
  const job = await jobs.find(id);
  const stored = idempotency && (await findSubmission(cycle.db, idempotency.tokenId, idempotency.key));
  const earlier = idempotency && earlierSubmission(cycle, idempotency, stored);
  const before = job.messages ?? [];
  const repeated = earlier?.firstSeq === job.seq && before[earlier.count - 1];
  if (repeated) return repeated;
  if (earlier) throw problem('conflict', `That message has already gone to an earlier job that was called ${id}.`);

  requireListener(cycle, job);
  const message = { seq: before.length + 1, text, by: cycle.by ?? '', sentAt: iso(cycle.now), deliveredAt: null };
  const messages = [...before, message];
  requireRoom(job, messages);

  jobs.change(job, { messages });
  jobs.change(job, { queue: queueOf(job) });
  jobs.appendEvent(job, ...messageEvent(message));
  pushTalk(cycle, job);
  topicsOf(cycle).add('messages');
  if (idempotency)
    cycle.newRows(submissions).push({ ...idempotency, firstSeq: job.seq, count: message.seq, createdAt: cycle.now });
  return message;
}

/** Takes a runner's word that the agent's session has every message up to `seq`. */
export function noteHeard(cycle: Cycle, job: JobRow, seq: number): void {
  const heard = unheardOf(job).filter((message) => message.seq <= seq);
  if (heard.length === 0) return;
  const deliveredAt = iso(cycle.now);
  jobsOf(cycle).change(job, {
    messages: job.messages?.map((message) => (heard.includes(message) ? { ...message, deliveredAt } : message)),
  });
  const numbers = heard.map((message) => message.seq);
  const text = `The agent has got message${numbers.length > 1 ? 's' : ''} ${numbers.join(', ')}.`;
  jobsOf(cycle).appendEvent(job, 'delivered', text, { messages: numbers }, null);
  topicsOf(cycle).add('messages');
}

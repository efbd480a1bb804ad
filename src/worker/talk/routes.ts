import { AnsweredJob } from '../../protocol/job.ts';
import { AnswerRequest, Message, MessageList, MessageRequest } from '../../protocol/talk.ts';
import { ROLES } from '../../protocol/token.ts';
import { route } from '../http/route.ts';
import { readableJob } from '../jobs/access.ts';
import { JOB } from '../jobs/routes.ts';
import { say } from './messages.ts';
import { answer } from './questions.ts';

// Not for a runner's token, which is the one that an agent is nearest to.
const byPeople = { method: 'post', roles: ['admin', 'client'], idempotent: true } as const;

export const talkRoutes = [
  route(
    {
      ...byPeople,
      paths: [`${JOB}/messages`],
      summary: "Send a job's agent a message. It gets it once: now if it runs, else at its next start",
      body: MessageRequest,
      statuses: [202],
      result: Message,
    },
    ({ coordinator, params, body, idempotency }) => coordinator.run(say, params.id, body.text, idempotency),
  ),

  route(
    {
      method: 'get',
      paths: [`${JOB}/messages`],
      summary: "A job's messages, each with its sender and whether it has been delivered",
      roles: ROLES,
      result: MessageList,
    },
    async (context) => ({ messages: (await readableJob(context, context.params.id)).messages ?? [] }),
  ),

  route(
    {
      ...byPeople,
      paths: [`${JOB}/answer`],
      summary: "Answer a job's open question, or allow or deny what it asks to do",
      body: AnswerRequest,
      result: AnsweredJob,
    },
    ({ coordinator, params, body, idempotency }) => coordinator.run(answer, params.id, body, idempotency),
  ),
];

import { Job } from '../../protocol/job.ts';
import { ResumeRequest, RetryRequest } from '../../protocol/job-request.ts';
import { route } from '../http/route.ts';
import { JOB } from './jobs.ts';

const action = { method: 'post', roles: ['admin', 'client'], idempotent: true, result: Job } as const;

export const jobActionRoutes = [
  route(
    {
      ...action,
      paths: [`${JOB}/resume`],
      summary: 'Retry a rate-limited job now (200), or follow a final job up in the same agent session (201)',
      body: ResumeRequest,
      statuses: [200, 201],
    },
    async ({ coordinator, param, body, idempotency }) => {
      const { job, isNew } = await coordinator.run('resumeJob', param('id'), body(), await idempotency());
      return Response.json(job, { status: isNew ? 201 : 200 });
    },
  ),

  route(
    {
      ...action,
      paths: [`${JOB}/retry`],
      summary: 'Submit a final job again as a new one',
      body: RetryRequest,
      statuses: [201],
    },
    async ({ coordinator, param, body, idempotency }) =>
      coordinator.run('retryJob', param('id'), body(), await idempotency()),
  ),
];

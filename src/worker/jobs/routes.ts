import { z } from 'zod';
import { Name, oneOf } from '../../protocol/fields.ts';
import { Job, JobFilter, JobPage, JobPatch, PatchedJob } from '../../protocol/job.ts';
import { JobBatch, JobEdit, JobRequest, ResumeRequest, RetryRequest } from '../../protocol/job-request.ts';
import { problem } from '../../protocol/problem.ts';
import { Heartbeat, HeartbeatReply } from '../../protocol/runner.ts';
import { ROLES } from '../../protocol/token.ts';
import { actingRunner, type Caller } from '../auth/caller.ts';
import { patchJob } from '../dispatch/patch.ts';
import { heartbeat } from '../fleet/commands.ts';
import { offlineRunnerNames } from '../fleet/store.ts';
import { queryOf, validate } from '../http/input.ts';
import { type RouteContext, requireRole, route } from '../http/route.ts';
import { currentRecord, scopeOf } from './access.ts';
import { withCurrentAdvice } from './advice.ts';
import { cancelJob, resumeJob, retryJob } from './commands.ts';
import { editJob } from './edit.ts';
import { listJobs } from './list.ts';
import { jobRecord, preview } from './record.ts';
import { submitPosted } from './submit.ts';

const JOBS = '/api/remote-jobs';
export const JOB = `${JOBS}/{id}` as const;

const byId = { id: z.string().optional() };

/** The id from the path, the query or the body. Where several give one they must agree. */
function idFrom(...given: (string | undefined)[]): string {
  const [id, other] = new Set(given.filter(Boolean));
  if (!id) throw problem('invalid_request', `id is required: use ${JOBS}/ID or ${JOBS}?id=ID.`);
  if (other) throw problem('invalid_request', `id is given twice, as "${id}" and as "${other}".`);
  return id;
}

/** The one route takes a job, a list of jobs or a heartbeat, each from its own roles. */
function parsePosted(json: unknown, url: URL, caller: Caller) {
  const { heartbeat, runner } = queryOf(url);
  if (heartbeat) {
    requireRole(caller, ['admin', 'runner']);
    return { declared: validate(Heartbeat, json, 'The heartbeat') };
  }
  if (runner) throw problem('invalid_request', "runner goes in the job's body. In the query it is for a heartbeat.");
  requireRole(caller, ['admin', 'client']);
  return Array.isArray(json)
    ? { batch: validate(JobBatch, json, 'The list of jobs') }
    : { job: validate(JobRequest, json, 'The job') };
}

async function list(context: RouteContext, filter: JobFilter): Promise<JobPage> {
  const { db } = context;
  const { rows, nextCursor } = await listJobs(db, filter, await scopeOf(context));
  const offline = rows.some((job) => job.boundTo !== null) ? await offlineRunnerNames(db) : undefined;
  const isOffline = (runner: string) => offline?.has(runner) ?? false;
  return { jobs: (await withCurrentAdvice(db, rows)).map((job) => preview(jobRecord(job, isOffline))), nextCursor };
}

export const jobRoutes = [
  route(
    {
      method: 'post',
      paths: [JOBS],
      summary: 'Create a job, or a list of jobs, all or none. With ?heartbeat=1, record a heartbeat instead',
      roles: ROLES,
      query: { heartbeat: oneOf(['1', 'true']).optional(), runner: Name.optional() },
      body: z.union([JobRequest, JobBatch, Heartbeat]),
      parse: parsePosted,
      idempotent: true,
      wakes: (url) => !url.searchParams.has('heartbeat'),
      statuses: [201, 200],
      result: z.union([Job, z.object({ jobs: z.array(Job) }), HeartbeatReply]),
    },
    async ({ caller, coordinator, query, body: { declared, batch, job }, idempotency }) => {
      if (declared) {
        const runner = actingRunner(caller, declared.runner ?? declared.name ?? query.runner);
        return Response.json(await coordinator.runForRunner(heartbeat, runner, declared));
      }
      const jobs = await coordinator.run(submitPosted, batch ?? job, idempotency);
      return batch
        ? { jobs }
        : Response.json(jobs[0], { status: 201, headers: { location: `${JOBS}/${jobs[0]?.id}` } });
    },
  ),

  route(
    {
      method: 'get',
      paths: [JOBS],
      summary: 'List jobs, newest first. With ?id=, get one',
      roles: ROLES,
      query: { ...JobFilter.shape, ...byId },
      result: z.union([JobPage, Job]),
    },
    (context) => (context.query.id ? currentRecord(context, context.query.id) : list(context, context.query)),
  ),

  route({ method: 'get', paths: [JOB, '/jobs/{id}'], summary: 'Get a job', roles: ROLES, result: Job }, (context) =>
    currentRecord(context, context.params.id),
  ),

  route(
    {
      method: 'patch',
      paths: [JOB, JOBS],
      summary: 'Claim a job, report on it, or make any other legal transition',
      roles: ['admin', 'runner'],
      query: byId,
      body: JobPatch,
      result: PatchedJob,
    },
    async ({ caller, coordinator, params, query, body }) => {
      const { id, ...patch } = body;
      if (Object.keys(patch).length === 0) {
        throw problem('invalid_request', 'The body changes nothing. Give status, error, output, sessionId or retryAt.');
      }
      const isRunners = patch.status === 'running' || (patch.runner ?? patch.leaseToken) !== undefined;
      return (isRunners ? coordinator.runForRunner : coordinator.run)(
        patchJob,
        caller,
        idFrom(params.id, query.id, id),
        patch,
      );
    },
  ),

  route(
    {
      method: 'delete',
      paths: [JOB, '/jobs/{id}', JOBS],
      summary: 'Stop or cancel a job. Its record stays',
      roles: ['admin', 'client'],
      query: byId,
      result: Job,
    },
    async ({ coordinator, params, query }) => coordinator.run(cancelJob, idFrom(params.id, query.id)),
  ),
];

const action = { method: 'post', roles: ['admin', 'client'], idempotent: true, result: Job } as const;

export const jobActionRoutes = [
  route(
    {
      method: 'post',
      paths: [`${JOB}/edit`],
      summary: 'Change the prompt, priority or start time of a job that has not started',
      roles: ['admin', 'client'],
      body: JobEdit,
      result: Job,
    },
    async ({ coordinator, params, body }) => coordinator.run(editJob, params.id, body),
  ),

  route(
    {
      ...action,
      paths: [`${JOB}/resume`],
      summary: 'Retry a rate-limited job now (200), or follow a final job up in the same agent session (201)',
      body: ResumeRequest,
      statuses: [200, 201],
    },
    async ({ coordinator, params, body, idempotency }) => {
      const { job, isNew } = await coordinator.run(resumeJob, params.id, body, idempotency);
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
    async ({ coordinator, params, body, idempotency }) => coordinator.run(retryJob, params.id, body, idempotency),
  ),
];

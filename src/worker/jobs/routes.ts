import { z } from 'zod';
import { Name, oneOf } from '../../protocol/fields.ts';
import { Job, JobFilter, JobPage, JobPatch, PatchedJob } from '../../protocol/job.ts';
import { JobBatch, JobRequest, ResumeRequest, RetryRequest } from '../../protocol/job-request.ts';
import { problem } from '../../protocol/problem.ts';
import { Heartbeat, HeartbeatReply } from '../../protocol/runner.ts';
import { ROLES } from '../../protocol/token.ts';
import { actingRunner } from '../auth/caller.ts';
import { offlineRunnerNames } from '../fleet/store.ts';
import { validate } from '../http/input.ts';
import { type RouteContext, requireRole, route } from '../http/route.ts';
import { readableJob, recordOf, scopeOf } from './access.ts';
import { listJobs } from './list.ts';
import { jobRecord, preview } from './record.ts';

const JOBS = '/api/remote-jobs';
export const JOB = `${JOBS}/{id}`;

const byId = { id: z.string().optional() };

/** The id from the path, the query or the body. Where several give one they must agree. */
function idFrom(...given: (string | undefined)[]): string {
  const [id, other] = new Set(given.filter(Boolean));
  if (!id) throw problem('invalid_request', `id is required: use ${JOBS}/ID or ${JOBS}?id=ID.`);
  if (other) throw problem('invalid_request', `id is given twice, as "${id}" and as "${other}".`);
  return id;
}

async function create({ caller, coordinator, json, idempotency }: RouteContext) {
  requireRole(caller, ['admin', 'client']);
  const isBatch = Array.isArray(json);
  const requests = isBatch ? validate(JobBatch, json, 'The list of jobs') : [validate(JobRequest, json, 'The job')];
  const jobs = await coordinator.run('submit', requests, await idempotency());
  if (isBatch) return { jobs };
  return Response.json(jobs[0], { status: 201, headers: { location: `${JOBS}/${jobs[0]?.id}` } });
}

async function heartbeat({ caller, coordinator, json }: RouteContext, named: string | undefined) {
  requireRole(caller, ['admin', 'runner']);
  const declared = validate(Heartbeat, json, 'The heartbeat');
  const runner = actingRunner(caller, declared.runner ?? declared.name ?? named);
  return Response.json(await coordinator.run('heartbeat', runner, declared));
}

async function list(context: RouteContext, filter: JobFilter): Promise<JobPage> {
  const { db } = context;
  const { rows, nextCursor } = await listJobs(db, filter, await scopeOf(context));
  const offline = rows.some((job) => job.boundTo !== null) ? await offlineRunnerNames(db) : undefined;
  return { jobs: rows.map((job) => preview(jobRecord(job, (runner) => offline?.has(runner) ?? false))), nextCursor };
}

const show = async (context: RouteContext, id: string) => recordOf(context.db, await readableJob(context, id));

export const jobRoutes = [
  route(
    {
      method: 'post',
      paths: [JOBS],
      summary: 'Create a job, or a list of jobs, all or none. With ?heartbeat=1, record a heartbeat instead',
      roles: ROLES,
      query: { heartbeat: oneOf(['1', 'true']).optional(), runner: Name.optional() },
      body: z.union([JobRequest, JobBatch, Heartbeat]),
      idempotent: true,
      statuses: [201, 200],
      result: z.union([Job, z.object({ jobs: z.array(Job) }), HeartbeatReply]),
    },
    async (context) => {
      const { query } = context;
      if (query.heartbeat) return heartbeat(context, query.runner);
      if (query.runner)
        throw problem('invalid_request', "runner goes in the job's body. In the query it is for a heartbeat.");
      return create(context);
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
    (context) => (context.query.id ? show(context, context.query.id) : list(context, context.query)),
  ),

  route({ method: 'get', paths: [JOB, '/jobs/{id}'], summary: 'Get a job', roles: ROLES, result: Job }, (context) =>
    show(context, context.param('id')),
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
    async ({ caller, coordinator, param, query, body }) => {
      const { id, ...patch } = body();
      if (Object.keys(patch).length === 0) {
        throw problem('invalid_request', 'The body changes nothing. Give status, error, output, sessionId or retryAt.');
      }
      return coordinator.run('patchJob', caller, idFrom(param('id'), query.id, id), patch);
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
    async ({ coordinator, param, query }) => coordinator.run('cancelJob', idFrom(param('id'), query.id)),
  ),
];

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

import { isFinal, JOB_STATUSES, type JobStatus } from '../../protocol/job-status.ts';
import { VERSION } from '../../protocol/version.ts';
import type { Database } from '../db/database.ts';
import type { CoordinatorStub } from '../engine/stub.ts';
import type { Env } from '../env.ts';
import { withLastPings } from '../fleet/quiet.ts';
import { runnersWithLoad } from '../fleet/store.ts';
import { route } from '../http/route.ts';
import { settingRows, toSettings } from '../settings/store.ts';
import { readStorage } from '../storage/store.ts';
import { dayAt } from '../usage/days.ts';
import { usageSince } from '../usage/store.ts';
import { jobFigures } from './metrics-store.ts';

const HOUR_MS = 3_600_000;

/** A null value has no line. */
type Sample = [value: number | boolean | null, labels?: Record<string, string>];

const label = ([name, value]: [string, string]) =>
  `${name}="${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

function metric(shortName: string, help: string, samples: Sample[]): string {
  const name = `bifrost_${shortName}`;
  const lines = samples.flatMap(([value, labels]) =>
    value === null ? [] : `${name}${labels ? `{${Object.entries(labels).map(label)}}` : ''} ${Number(value)}\n`,
  );
  return `# HELP ${name} ${help}\n# TYPE ${name} ${name.endsWith('_total') ? 'counter' : 'gauge'}\n${lines.join('')}`;
}

async function jobMetrics(db: Database, now: number): Promise<string[]> {
  const { open, ended, submitted } = await jobFigures(db, now - HOUR_MS);
  const byStatus = (statuses: JobStatus[], rows: { status: JobStatus; jobs: number }[]) =>
    statuses.map(
      (status): Sample => [rows.reduce((sum, row) => sum + (row.status === status ? row.jobs : 0), 0), { status }],
    );
  const pendingSince = open.find(({ status }) => status === 'pending')?.unchangedSince ?? now;
  const failures = ended.filter(({ status }) => status === 'failed');
  return [
    metric('jobs_submitted_total', 'Jobs submitted.', [[submitted]]),
    metric(
      'jobs',
      'Unfinished jobs.',
      byStatus(
        JOB_STATUSES.filter((status) => !isFinal(status)),
        open,
      ),
    ),
    metric('longest_pending_seconds', 'The longest wait of a pending job.', [[(now - pendingSince) / 1000]]),
    metric('jobs_ended_last_hour', 'Jobs that ended in the last hour.', byStatus(JOB_STATUSES.filter(isFinal), ended)),
    metric(
      'failures_last_hour',
      'Jobs that failed in the last hour.',
      failures.map(({ jobs, errorKind }) => [jobs, { kind: `${errorKind}` }]),
    ),
  ];
}

async function runnerMetrics(db: Database, coordinator: CoordinatorStub): Promise<string[]> {
  const { runners: stored, loadOf } = await runnersWithLoad(db);
  const runners = await withLastPings(coordinator, stored);
  const each = (figure: (runner: (typeof runners)[number]) => Sample[0]) =>
    runners.map((runner): Sample => [figure(runner), { runner: runner.name }]);
  const holds = runners.flatMap(({ name, holds }) =>
    holds.map(({ backend, model, kind }): Sample => [1, { runner: name, backend, model: model ?? '', kind }]),
  );
  return [
    metric(
      'runner_online',
      'Whether the runner is online.',
      each(({ online }) => online),
    ),
    metric(
      'runner_heartbeat_timestamp_seconds',
      'Its last heartbeat.',
      each(({ lastHeartbeatAt }) => lastHeartbeatAt / 1000),
    ),
    metric(
      'runner_slots',
      'Jobs that it can run at once.',
      each(({ profile }) => profile.slots ?? null),
    ),
    metric('runner_jobs', 'Jobs that it is running.', each(loadOf)),
    metric('runner_hold', 'A backend or model that gets no jobs on it for now.', holds),
  ];
}

async function planeMetrics(db: Database, env: Env, now: number): Promise<string[]> {
  const { paused = false, timeZone } = toSettings(await settingRows(db));
  const { bytes, limitBytes } = await readStorage(db, env);
  const today = await usageSince(db, dayAt(now, timeZone));
  const each = (field: 'inputTokens' | 'outputTokens' | 'costUsd') =>
    today.map(({ backend, model, ...used }): Sample => [used[field], { backend, model }]);
  return [
    metric('info', "The plane's release.", [[1, { version: VERSION }]]),
    metric('queue_paused', 'Whether the queue is paused.', [[paused]]),
    metric('database_bytes', "The size of the plane's database.", [[bytes]]),
    metric('database_limit_bytes', 'What it can hold.', [[limitBytes]]),
    metric('input_tokens_today', "Input tokens in the plane's current day.", each('inputTokens')),
    metric('output_tokens_today', "Output tokens in the plane's current day.", each('outputTokens')),
    metric('cost_usd_today', "The cost that the CLIs reported in the plane's current day.", each('costUsd')),
  ];
}

export const metricsRoutes = [
  route(
    {
      method: 'get',
      paths: ['/metrics'],
      summary: "Figures in Prometheus's text format",
      roles: ['admin', 'client'],
      result: 'text/plain',
    },
    async ({ db, env, coordinator }) => {
      const now = Date.now();
      const groups = await Promise.all([
        planeMetrics(db, env, now),
        jobMetrics(db, now),
        runnerMetrics(db, coordinator),
      ]);
      const headers = { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' };
      return new Response(groups.flat().join(''), { headers });
    },
  ),
];

// The typed API client. It uses only fetch and web streams, so it runs in Node and in browsers.

import type { Health } from '../protocol/runner.ts';
import { archiveAt } from './archive.ts';
import { changesAt } from './changes.ts';
import { filesAt } from './files.ts';
import { forgesAt } from './forges.ts';
import { inboxAt } from './inbox.ts';
import { jobsAt } from './jobs.ts';
import { loopsAt } from './loops.ts';
import { notificationsAt } from './notifications.ts';
import { reportsAt } from './reports.ts';
import { runnersAt } from './runners.ts';
import { runsAt } from './runs.ts';
import { schedulesAt } from './schedules.ts';
import { sessionsAt } from './sessions.ts';
import { settingsAt } from './settings.ts';
import { tokensAt } from './tokens.ts';
import { createTransport, type TransportOptions } from './transport.ts';

export { Problem } from '../protocol/problem.ts';
export { PlaneUnreachable } from './faults.ts';

export function createClient(options: TransportOptions) {
  const transport = createTransport(options);
  return {
    url: transport.url,
    health: () => transport.json<Health>('GET', '/health', { expect: 'activeJobs' }),
    jobs: jobsAt(transport),
    inbox: inboxAt(transport),
    changes: changesAt(transport),
    forges: forgesAt(transport),
    files: filesAt(transport),
    runners: runnersAt(transport),
    tokens: tokensAt(transport),
    settings: settingsAt(transport),
    archive: archiveAt(transport),
    sessions: sessionsAt(transport),
    loops: loopsAt(transport),
    reports: reportsAt(transport),
    notifications: notificationsAt(transport),
    schedules: schedulesAt(transport),
    runs: runsAt(transport),
  };
}

export type Client = ReturnType<typeof createClient>;

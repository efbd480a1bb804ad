import { Health } from '../../protocol/runner.ts';
import { VERSION } from '../../protocol/version.ts';
import { storedFaults } from '../engine/store.ts';
import { variablesOf } from '../env.ts';
import { runnersWithLoad } from '../fleet/store.ts';
import { route } from '../http/route.ts';
import { iso } from '../time.ts';

// A Worker's clock reads 0 until it serves a request.
let servingSince: number | undefined;

export const healthRoute = route(
  {
    method: 'get',
    paths: ['/health'],
    summary: 'Whether the plane and any runner are up',
    roles: 'anyone',
    result: Health,
  },
  async ({ db, env }) => {
    servingSince ??= Date.now();
    variablesOf(env);
    const [{ runners, loadOf }, faults] = await Promise.all([runnersWithLoad(db), storedFaults(db)]);
    return {
      status: 'ok' as const,
      ...(faults.length > 0 && { faults: faults.map(({ duty, since }) => ({ duty, since: iso(since) })) }),
      online: runners.some((runner) => runner.online),
      uptime: (Date.now() - servingSince) / 1000,
      activeJobs: runners.reduce((sum, runner) => sum + loadOf(runner), 0),
      version: VERSION,
      now: new Date().toISOString(),
    };
  },
);

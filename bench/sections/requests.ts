// What single requests cost: CPU time, and round trips to D1 on the way to a job's start.
import { setTimeout as sleep } from 'node:timers/promises';
import { TODAY } from '../../test/compatibility/builds.ts';
import { createSandbox } from '../../test/e2e/harness.ts';
import { fill, LAST_OF_LARGE_LOG, PART } from '../bifrost/busy-plane.ts';
import { startProbedPlane } from '../bifrost/probed-plane.ts';
import { bothBuilds } from '../builds.ts';
import { verdict } from '../figures.ts';

const JOBS = '/api/remote-jobs';
const TARGETS = { cpuMs: 5, tripsToStart: 2 };
const SUBMIT = { type: 'session', payload: { prompt: 'x'.repeat(200) } };

/** Each has a path, and a body if it is a POST. `upTo` is where to stop reading a stream that goes on. */
const requestsOf = ({ logs, change, waiting, running, part }) => ({
  'list jobs': { path: JOBS },
  'a job': { path: `${JOBS}/${logs.middle}` },
  'a running job': { path: `${JOBS}/${running}` },
  why: { path: `${JOBS}/${waiting}/why` },
  history: { path: `${JOBS}/${change}/events` },
  'log, 19 KB': { path: `${JOBS}/${logs.small}/log` },
  'log, 2 MB': { path: `${JOBS}/${logs.middle}/log` },
  'log, 10 MB': { path: `${JOBS}/${logs.large}/log` },
  'stream, 19 KB': { path: `${JOBS}/${logs.small}/stream` },
  'stream, 10 MB': { path: `${JOBS}/${logs.large}/stream` },
  'stream, 10 MB, running': { path: `${JOBS}/${logs.running}/stream`, upTo: LAST_OF_LARGE_LOG },
  report: { path: '/api/report' },
  overview: { path: '/api/overview' },
  runners: { path: '/api/runners' },
  usage: { path: '/api/usage' },
  schedules: { path: '/api/schedules' },
  runs: { path: '/api/runs' },
  settings: { path: '/api/settings' },
  metrics: { path: '/metrics' },
  'a page of an export': { path: '/api/export/jobs?after=0&through=1000' },
  'OpenAPI document': { path: '/api/openapi.json' },
  inbox: { path: '/api/inbox' },
  'list changes': { path: '/api/changes' },
  'a change': { path: `/api/changes/${change}` },
  'its diff, 100 KB': { path: `/api/changes/${change}/diff` },
  forges: { path: '/api/forges' },
  'download a part': { path: `${JOBS}/${running}/parts/${part}` },
  'upload a part': { path: '/api/uploads', body: { data: PART } },
  submit: { path: JOBS, body: { ...SUBMIT, runner: 'away' } },
});

async function measure(folder: string, build) {
  const plane = await startProbedPlane(folder, build);
  const night = await fill(plane, build === TODAY);
  try {
    // A token that is looked up costs a round trip, as a dashboard's sign-in does.
    const { token } = await plane.client.tokens.create({ role: 'admin', name: 'person' });
    const requests = {};
    for (const [name, { path, body, upTo }] of Object.entries(requestsOf(night))) {
      const request = () => plane.size(path, { body, token, upTo });
      const bytes = await request();
      if (bytes === undefined && build === TODAY) console.log(`${name} was refused, and is left out.`);
      if (bytes === undefined) continue;
      const cpu = await plane.netCpuOf('alone', request, bytes);
      // A write cannot be replayed, so this figure of it includes SQLite.
      const inAll = await plane.netCpuOf(body ? 'real' : 'replayed', request, bytes);
      requests[name] = { cpu, inAll };
    }
    const starts = {};
    for (const [state, idleMs] of Object.entries({ awake: 0, asleep: 12_000 })) {
      for (const [whose, secret] of Object.entries({ admin: plane.token, "a person's": token })) {
        await sleep(idleMs);
        starts[`${state}, ${whose} token`] = await plane.tripsOf(() =>
          plane.size(JOBS, { body: SUBMIT, token: secret }),
        );
      }
    }
    return { requests, starts };
  } finally {
    night.runner.close();
    await plane.close();
  }
}

export default async function requests() {
  const sandbox = createSandbox();
  try {
    const [[version, released]] = Object.entries(await bothBuilds());
    const before = await measure(sandbox.newFolder('released'), released);
    const today = await measure(sandbox.newFolder('today'), TODAY);
    const rows = Object.entries(today.requests).map(([name, { cpu, inAll }]) => [
      name,
      { 'CPU ms': cpu, 'with its objects': inAll, [`CPU, ${version}`]: before.requests[name]?.cpu },
    ]);
    console.table(Object.fromEntries(rows));
    console.log('Round trips from submit to start, by the state of the coordinator:');
    console.table({ today: today.starts, [version]: before.starts });

    const most = Math.max(...Object.values(today.requests).map(({ cpu }) => cpu));
    const toStart = Math.max(...Object.values<number>(today.starts));
    verdict(`The Worker's CPU for a request: ${most} ms (under ${TARGETS.cpuMs})`, most < TARGETS.cpuMs);
    verdict(
      `Round trips to a job's start: ${toStart} (at most ${TARGETS.tripsToStart})`,
      toStart <= TARGETS.tripsToStart,
    );
  } finally {
    await sandbox.close();
  }
}

// What single requests cost: CPU time, and round trips to D1 one after another.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { TODAY } from '../../test/compatibility/builds.ts';
import { createSandbox } from '../../test/e2e/harness.ts';
import { fill, PART } from '../bifrost/busy-plane.ts';
import { startWrappedPlane } from '../bifrost/metered-plane.ts';
import { bothBuilds } from '../builds.ts';
import { median, repeat, verdict } from '../figures.ts';

const JOBS = '/api/remote-jobs';
const TARGETS = { cpuMs: 5, tripsToStart: 2, tripsOfPage: 3 };
const SUBMIT = { type: 'session', payload: { prompt: 'x'.repeat(200) } };

/** Each has a path, and a body if it is a POST. `isPage`: a page of the dashboard reads it. */
const requestsOf = ({ logs, change, waiting, running, part }) => ({
  'list jobs': { path: JOBS, isPage: true },
  'a job': { path: `${JOBS}/${logs.middle}`, isPage: true },
  'a running job': { path: `${JOBS}/${running}`, isPage: true },
  why: { path: `${JOBS}/${waiting}/why`, isPage: true },
  history: { path: `${JOBS}/${change}/events`, isPage: true },
  'log, 19 KB': { path: `${JOBS}/${logs.small}/log` },
  'log, 2 MB': { path: `${JOBS}/${logs.middle}/log` },
  'log, 10 MB': { path: `${JOBS}/${logs.large}/log` },
  'stream, 19 KB': { path: `${JOBS}/${logs.small}/stream` },
  'stream, 10 MB': { path: `${JOBS}/${logs.large}/stream` },
  report: { path: '/api/report' },
  overview: { path: '/api/overview', isPage: true },
  runners: { path: '/api/runners', isPage: true },
  usage: { path: '/api/usage', isPage: true },
  schedules: { path: '/api/schedules', isPage: true },
  runs: { path: '/api/runs', isPage: true },
  settings: { path: '/api/settings', isPage: true },
  metrics: { path: '/metrics' },
  'a page of an export': { path: '/api/export/jobs?after=0&through=1000' },
  'OpenAPI document': { path: '/api/openapi.json' },
  inbox: { path: '/api/inbox', isPage: true },
  'list changes': { path: '/api/changes', isPage: true },
  'a change': { path: `/api/changes/${change}`, isPage: true },
  'its diff, 100 KB': { path: `/api/changes/${change}/diff`, isPage: true },
  forges: { path: '/api/forges', isPage: true },
  'download a part': { path: `${JOBS}/${running}/parts/${part}` },
  'upload a part': { path: '/api/uploads', body: { data: PART } },
  submit: { path: JOBS, body: { ...SUBMIT, runner: 'away' } },
});

async function startProbedPlane(folder: string, build) {
  const variables = { BIFROST_HEARTBEAT_SECONDS: '3600' };
  const plane = await startWrappedPlane('probed-worker.ts', folder, { build, variables });
  const send = (path: string, { body = undefined, token = plane.token } = {}) =>
    fetch(plane.url + path, {
      method: body ? 'POST' : 'GET',
      body: body && JSON.stringify(body),
      headers: {
        authorization: `Bearer ${token}`,
        'accept-encoding': 'identity',
        ...(body && { 'idempotency-key': crypto.randomUUID() }),
      },
    });
  const size = async (...request: Parameters<typeof send>) => {
    const response = await send(...request);
    const { byteLength } = await response.arrayBuffer();
    return response.ok ? byteLength : undefined;
  };
  const setMode = async (mode: string): Promise<number> => (await send(`/probe?mode=${mode}`)).json();
  /** The time that the thread which runs JavaScript has spent on a processor. */
  const cpuMs = () => Number(readFileSync(`/proc/${plane.pid}/schedstat`, 'utf8').split(' ')[0]) / 1e6;

  async function cpuOf(work: () => Promise<unknown>, rounds: number) {
    const times = await repeat(2 * rounds, async () => {
      const before = cpuMs();
      await work();
      await sleep(2);
      return cpuMs() - before;
    });
    return median(times.slice(rounds));
  }

  return {
    ...plane,
    send,
    size,
    async tripsOf(work: () => Promise<unknown>) {
      await setMode('slow');
      await work();
      return setMode('real');
    },
    /** Beyond what workerd takes to send as many bytes. */
    async netCpuOf(mode: string, work: () => Promise<unknown>, bytes: number) {
      const rounds = bytes > 1e6 ? 5 : 30;
      await setMode(mode);
      const net = (await cpuOf(work, rounds)) - (await cpuOf(() => size(`/bytes?count=${bytes}`), rounds));
      await setMode('real');
      return Math.max(0, Math.round(net * 10) / 10);
    },
  };
}

async function measure(folder: string, build) {
  const plane = await startProbedPlane(folder, build);
  const night = await fill(plane, build === TODAY);
  try {
    // A token that is looked up costs a round trip, as a dashboard's sign-in does.
    const { token } = await plane.client.tokens.create({ role: 'admin', name: 'person' });
    const requests = {};
    for (const [name, { path, body, isPage }] of Object.entries(requestsOf(night))) {
      const request = () => plane.size(path, { body, token });
      const bytes = await request();
      if (bytes === undefined && build === TODAY) console.log(`${name} was refused, and is left out.`);
      if (bytes === undefined) continue;
      const cpu = await plane.netCpuOf('alone', request, bytes);
      // A write cannot be replayed, so this figure of it includes SQLite.
      const inAll = await plane.netCpuOf(body ? 'real' : 'replayed', request, bytes);
      requests[name] = { cpu, inAll, trips: isPage ? await plane.tripsOf(request) : undefined };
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
    const rows = Object.entries(today.requests).map(([name, { cpu, inAll, trips }]) => {
      const old = before.requests[name];
      const figures = { 'CPU ms': cpu, 'with its objects': inAll, [`CPU, ${version}`]: old?.cpu };
      return [name, { ...figures, trips, [`trips, ${version}`]: old?.trips }];
    });
    console.table(Object.fromEntries(rows));
    console.log('Round trips from submit to start, by the state of the coordinator:');
    console.table({ today: today.starts, [version]: before.starts });

    const most = (figure: string) => Math.max(...Object.values(today.requests).map((request) => request[figure] ?? 0));
    const toStart = Math.max(...Object.values<number>(today.starts));
    verdict(`The Worker's CPU for a request: ${most('cpu')} ms (under ${TARGETS.cpuMs})`, most('cpu') < TARGETS.cpuMs);
    verdict(
      `Round trips to a job's start: ${toStart} (at most ${TARGETS.tripsToStart})`,
      toStart <= TARGETS.tripsToStart,
    );
    verdict(
      `Round trips of a dashboard's read: ${most('trips')} (at most ${TARGETS.tripsOfPage})`,
      most('trips') <= TARGETS.tripsOfPage,
    );
  } finally {
    await sandbox.close();
  }
}

// Round trips to D1, one after another, until a page of the dashboard has all that it shows.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { TODAY } from '../../test/compatibility/builds.ts';
import { launchChromium } from '../../test/dashboard/chromium.ts';
import { createSandbox, until } from '../../test/e2e/harness.ts';
import { fill } from '../bifrost/busy-plane.ts';
import { startProbedPlane } from '../bifrost/probed-plane.ts';
import { bothBuilds } from '../builds.ts';
import { verdict } from '../figures.ts';

const MOST_TRIPS = 3;
/** So long that neither the browser's work, nor a row's pause before it asks why, is taken for a trip. */
const LATENCY_MS = 600;

const pagesOf = ({ logs, change, waiting, running }, run: string) => ({
  overview: '/',
  inbox: '/inbox',
  jobs: '/remote',
  'a finished job': `/remote/${change}`,
  'a running job': `/remote/${running}`,
  'a waiting job': `/remote/${waiting}`,
  changes: '/review',
  'a change': `/review/${change}`,
  'a channel': `/channels/${logs.small}`,
  runs: '/runs',
  'a run': `/runs/${run}`,
  fleet: '/fleet',
  schedules: '/schedules',
  settings: '/settings',
});

/** One step is done, and the next waits for a runner that is away. */
async function startRun(sandbox, { url, token, client }): Promise<string> {
  const entry = join(sandbox.folder, 'process.mjs');
  const task = (key: string, runner: string) =>
    `await ctx.task('${key}', { type: 'workflow', payload: { backend: 'shell', command: 'true' }, runner: '${runner}' });`;
  writeFileSync(entry, `export default async (_, ctx) => { ${task('first', 'desk')} ${task('next', 'away')} }`);
  const env = { BIFROST_URL: url, BIFROST_TOKEN: token, BIFROST_SHELL: '1', BIFROST_RUNNER_NAME: 'desk' };
  await sandbox.runner({ env, online: false });
  const { runId } = await client.runs.create({ processId: 'bench', entry, runner: 'desk' });
  await until('its second step', async () => (await client.runs.tasks(runId)).length === 2);
  return runId;
}

/** Gives a function that does something, and then waits until the page has stopped asking. */
async function watchRequests(page) {
  // Over HTTP/1.1 a browser sends six requests at a time. Cloudflare speaks HTTP/2, so these go around that.
  await page.route('**/why', async (route) => route.fulfill({ response: await route.fetch() }));
  const open = new Set();
  page.on('request', (request) => open.add(request));
  page.on('response', (response) => open.delete(response.request()));
  page.on('requestfailed', (request) => open.delete(request));
  return async (action: () => Promise<unknown>, quietMs = 700) => {
    await action();
    for (let busyAt = Date.now(); Date.now() - busyAt < quietMs; await sleep(10))
      if (open.size > 0) busyAt = Date.now();
  };
}

async function measure(browser, build) {
  const sandbox = createSandbox();
  const plane = await startProbedPlane(sandbox.newFolder('plane'), build);
  try {
    const night = await fill(plane, build === TODAY);
    const run = await startRun(sandbox, plane);
    const page = await browser.newPage();
    const settled = await watchRequests(page);
    const tripsOf = (action) => plane.tripsOf(() => settled(action, 3 * LATENCY_MS), LATENCY_MS);
    await settled(async () => page.goto((await plane.client.sessions.link('/')).url));

    const trips = {};
    for (const [name, path] of Object.entries(pagesOf(night, run))) {
      // The first look at a change is noted, which is a write.
      await settled(() => page.goto(plane.url + path));
      if (await page.getByText('The dashboard has no such page').count()) continue;
      const inNewTab = await tripsOf(() => page.reload());
      // From a page that reads nothing, so that the browser has kept only what every page shows.
      await settled(() => page.goto(`${plane.url}/nothing`));
      trips[name] = {
        inOpenTab: await tripsOf(() => page.evaluate(`history.pushState(null, '', '${path}')`)),
        inNewTab,
      };
    }
    night.runner.close();
    return trips;
  } finally {
    await sandbox.close();
    await plane.close();
  }
}

export default async function pages() {
  const browser = await launchChromium();
  try {
    const [[version, released]] = Object.entries(await bothBuilds());
    const before = await measure(browser, released);
    const today = await measure(browser, TODAY);
    const rows = Object.entries(today).map(([name, { inOpenTab, inNewTab }]) => {
      const old = before[name];
      const released = { [`open, ${version}`]: old?.inOpenTab, [`new, ${version}`]: old?.inNewTab };
      return [name, { 'in an open tab': inOpenTab, 'in a new tab': inNewTab, ...released }];
    });
    console.table(Object.fromEntries(rows));
    for (const [tab, figure] of Object.entries({ 'an open tab': 'inOpenTab', 'a new tab': 'inNewTab' })) {
      const most = Math.max(...Object.values(today).map((trips) => trips[figure]));
      verdict(`Round trips of a page in ${tab}: ${most} (at most ${MOST_TRIPS})`, most <= MOST_TRIPS);
    }
  } finally {
    await browser.close();
  }
}

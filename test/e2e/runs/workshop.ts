// One plane and one runner with a single slot for a file of tests, and a folder of its own for each run.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect } from 'vitest';
import type { RunDetail } from '../../../src/protocol/runs/api.ts';
import { liveProcesses } from '../../../src/runner/process/process-table.ts';
import { createSandbox, type PlaneProcess, type RunnerProcess } from '../harness.ts';

/** The body starts on line 3. */
export const processFile = (body) =>
  `const sh = (command, more) => ({ type: 'workflow', payload: { backend: 'shell', command, ...more } });
export default async function (inputs, ctx) {
${body}
}`;

export function useWorkshop(runnerVariables = {}) {
  const sandbox = createSandbox();
  let folders = 0;
  beforeAll(async () => {
    shop.plane = await sandbox.serve();
    shop.runner = await sandbox.runner({ env: { BIFROST_SHELL: '1', BIFROST_SLOTS: '1', ...runnerVariables } });
    shop.runs = shop.plane.client.runs;
  });
  afterAll(sandbox.close);

  function project(files = {}) {
    const folder = sandbox.newFolder(`app/project-${++folders}`);
    const write = (name, text = '', mode = 0o755) => {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text, { mode });
    };
    for (const [name, text] of Object.entries(files)) write(name, text);
    return {
      folder,
      write,
      read: (name) => readFileSync(join(folder, name), { encoding: 'utf8', flag: 'a+' }),
      bifrost: (...args) => sandbox.bifrost(args, { cwd: folder }),
      json: (...args) => sandbox.json(args, { cwd: folder }),
      async create(entry = 'process.js', more = {}) {
        return following((await shop.runs.create({ processId: 'test', entry: join(folder, entry), ...more })).runId);
      },
    };
  }

  function following(id) {
    /** Waits until the run's record matches, and gives it. */
    async function reaches(expected) {
      let run: RunDetail;
      await expect.poll(async () => (run = await shop.runs.get(id))).toMatchObject(expected);
      return run;
    }
    return {
      id,
      reaches,
      ended: () => reaches({ completedAt: expect.any(String) }),
      waitsOn: (...keys) => reaches({ state: 'waiting', waitingOn: keys.map((key) => ({ key })) }),
      approve: (key) => shop.runs.post(id, key, { status: 'ok' }),
      events: async (type) => (await shop.runs.events(id)).filter((event) => event.type === type),
      /** Its process, its hooks, and what those have started. */
      pids: () =>
        liveProcesses().flatMap((entry) => (entry.environment().includes(`BIFROST_RUN_ID=${id}`) ? entry.pid : [])),
    };
  }

  const shop = {
    sandbox,
    plane: undefined as PlaneProcess,
    runner: undefined as RunnerProcess,
    runs: undefined as PlaneProcess['client']['runs'],
    project,
    following,
    async start(body, files = {}) {
      const place = project({ 'process.js': processFile(body), ...files });
      return { ...place, ...(await place.create()) };
    },
  };
  return shop;
}

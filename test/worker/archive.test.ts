import { env } from 'cloudflare:workers';
import { expect, test } from 'vitest';
import { createClient } from '../../src/client/client.ts';
import { PAGE_BYTES, PAGE_ROWS } from '../../src/protocol/archive.ts';
import { archivedTables } from '../../src/worker/archive/tables.ts';
import { FEATURES } from '../../src/worker/features.ts';
import worker from '../../src/worker/index.ts';
import { copyJob } from './history-seed.ts';
import { liveIn } from './lived-in-plane.ts';
import { meterD1, readMeter } from './meter.ts';
import {
  ADMIN,
  alarmTime,
  call,
  coordinator,
  evictCoordinator,
  HOUR,
  history,
  JOBS,
  log,
  MINUTE,
  ok,
  outage,
  pass,
  runnerNamed,
  runSql,
  session,
  show,
  statusOf,
  submit,
  tokenFor,
  useEmptyPlane,
  wipe,
} from './plane.ts';
import { ScriptedRunner, text } from './scripted-runner.ts';

useEmptyPlane();
meterD1(env.DB);

const clientWith = (token) =>
  createClient({
    url: 'https://plane.test',
    token,
    fetch: async (url, init) => worker.fetch(new Request(url, init), env),
  });
const { archive } = clientWith(ADMIN);

async function exported(reading) {
  const { manifest, pages, isExact } = reading ?? (await archive.export());
  return { manifest, isExact, pages: (await Array.fromAsync(pages)).filter(({ rows }) => rows.length > 0) };
}

async function sendPages({ manifest, pages }, end = pages.length) {
  const begun = await archive.beginImport(manifest);
  for (let number = begun.pages; number < end; number++) await archive.importPage(manifest.id, number, pages[number]);
}

async function imported(saved) {
  await sendPages(saved);
  await archive.finishImport(saved.manifest.id, saved.pages.length);
}

/** By SQL of its own, so that it does not share a fault with the export. */
async function contents(names = archivedTables(FEATURES).map(({ name }) => name)) {
  const tables = await env.DB.batch(names.map((name) => env.DB.prepare(`SELECT * FROM ${name} ORDER BY 1, 2`)));
  return Object.fromEntries(tables.map(({ results }, place) => [names[place], results]));
}

/** Its deliveries are over, so nothing changes by itself. */
async function quietPlane() {
  const plane = await liveIn();
  await expect.poll(async () => (await ok('GET', '/api/notifications')).targets[0].lastError).not.toBeNull();
  return plane;
}

test('every table and column of the database is exported, or its table is left out on purpose', async () => {
  const { results } = await env.DB.prepare(
    "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '_cf_*' AND name NOT GLOB 'sqlite_*' AND name <> 'd1_migrations'",
  ).all();
  expect(FEATURES.flatMap(({ tables = [] }) => tables.map(({ name }) => name)).sort()).toEqual(
    results.map(({ name }) => name).sort(),
  );
  for (const { name, columns } of archivedTables(FEATURES)) {
    const stored = await env.DB.prepare('SELECT name FROM pragma_table_info(?)').bind(name).raw();
    expect(columns.toSorted(), name).toEqual(stored.flat().sort());
  }
});

test('every value of every table arrives as it was', async () => {
  await quietPlane();
  const before = await contents();
  expect(Object.keys(before).filter((name) => before[name].length === 0)).toEqual([]);
  const saved = await exported();
  await wipe();
  await sendPages(saved);
  expect(await contents()).toEqual(before);
});

test('on the new plane, unfinished jobs and runs go on, and tokens and idempotency keys hold', async () => {
  const { keyed, runner, run, done, running, chained, later } = await quietPlane();
  const saved = await exported();
  await wipe();
  await outage(48 * HOUR);
  await imported(saved);

  await pass(HOUR);
  expect(await runnerNamed('laptop')).toMatchObject({ online: false });
  expect([await show(running), await show(later)]).toMatchObject([
    { status: 'running', stale: true },
    { status: 'pending' },
  ]);
  await runner.finish(running, { chunks: [text(1), text(2)] });
  expect(await log(running)).toBe('line 1\nline 2\n');
  expect(await statusOf(chained)).toMatch(/pending|running/);
  expect((await keyed()).id).toBe(done.id);
  await ok('POST', `/api/runs/${run.runId}/tasks/ship/result`, { status: 'ok' });
  expect(await ok('GET', `/api/runs/${run.runId}/verify`)).toMatchObject({ ok: true });
  expect((await history(await submit())).map(({ type }) => type)[0]).toBe('prompt');
});

test('an export of a working plane is the plane as it was when the export began', async () => {
  const { runner, run, running, pending } = await quietPlane();
  const before = await contents();
  const reading = await archive.export();
  await runner.finish(running, { chunks: [text(2)] });
  await ok('DELETE', `${JOBS}/${pending.id}`);
  await ok('DELETE', `/api/runs/${run.runId}`);
  await ok('PATCH', '/api/settings', { paused: true });
  await submit();
  const saved = await exported(reading);
  expect(saved.isExact).toBe(true);
  await wipe();
  await sendPages(saved);
  expect(await contents()).toEqual(before);
});

test('with more unfinished work than one reading holds, the export is whole and says that it is not exact', async () => {
  const { id } = await submit({ payload: { prompt: 'x'.repeat(1_000_000) } });
  await copyJob(runSql, id, 9);
  const { isExact, pages } = await exported();
  expect(isExact).toBe(false);
  expect(pages.filter(({ table }) => table === 'jobs').flatMap(({ rows }) => rows.map(([seq]) => seq))).toEqual([
    1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
  ]);
});

test('a row that would pass 2 MB when quoted arrives too', async () => {
  const job = await submit({ payload: { prompt: '"'.repeat(540_000) } });
  const saved = await exported();
  await wipe();
  await imported(saved);
  expect(await show(job)).toEqual(job);
});

test('a page is bounded in rows and bytes, and costs the same however large the table is', async () => {
  for (const [prompt, copies] of [
    ['small', 3000],
    ['x'.repeat(100_000), 30],
  ]) {
    const { id } = await submit({ payload: { prompt } });
    await ok('DELETE', `${JOBS}/${id}`);
    await copyJob(runSql, id, copies);
    await evictCoordinator();
  }
  const pageAfter = (after) => ok('GET', `/api/export/jobs?after=${after}&through=9999`);
  readMeter();
  const small = await pageAfter(1000);
  const { queries, rowsRead } = readMeter();
  expect([small.rows.length, small.ids[0], queries]).toEqual([PAGE_ROWS, 1001, 1]);
  expect(rowsRead).toBeLessThan(7 * PAGE_ROWS);
  expect((await pageAfter(3001)).rows).toHaveLength(PAGE_BYTES / 100_000);
});

test('no request of an export or an import makes 50 queries', async () => {
  await quietPlane();
  await evictCoordinator();
  const queriesOf = async (request) => {
    readMeter();
    await request();
    await coordinator().tick();
    return readMeter().queries;
  };
  expect(await queriesOf(archive.export)).toBeLessThan(50);
  const saved = await exported();
  await wipe();
  await sendPages(saved, saved.pages.length - 1);
  const { id } = saved.manifest;
  expect(await queriesOf(() => archive.importPage(id, saved.pages.length - 1, saved.pages.at(-1)))).toBeLessThan(50);
  expect(await queriesOf(() => archive.finishImport(id, saved.pages.length))).toBeLessThan(50);
});

test('half-imported work is not started, changed or exported, even after the coordinator restarts', async () => {
  const job = await submit();
  const saved = await exported();
  await wipe();
  const runner = await ScriptedRunner.started();
  await sendPages(saved, 1);
  for (const interruption of [() => pass(HOUR), evictCoordinator]) {
    await interruption();
    const refused = [await runner.attempt(), await call('POST', JOBS, session()), await call('GET', '/api/export')];
    for (const { body } of refused)
      expect(body).toMatchObject({ code: 'importing', detail: expect.stringContaining('import --undo') });
    expect([await statusOf(job), await alarmTime()]).toEqual(['pending', null]);
  }
  await imported(saved);
  expect(await runner.poll()).toEqual([job.id]);
});

test('an import that met a spent quota goes on from its last page, and one that is over changes nothing', async () => {
  await quietPlane();
  const before = await contents();
  const saved = await exported();
  await wipe();
  await env.DB.exec(
    "CREATE TRIGGER spent BEFORE INSERT ON blocks BEGIN SELECT RAISE(FAIL, 'Your account has exceeded D1''s free tier daily row write limit.'); END",
  );
  await expect(imported(saved)).rejects.toMatchObject({ code: 'quota_spent' });
  await env.DB.exec('DROP TRIGGER spent');
  const { pages } = await archive.beginImport(saved.manifest);
  expect(saved.pages[pages].table).toBe('blocks');
  await sendPages(saved);
  expect(await contents()).toEqual(before);

  await imported(saved);
  await pass(MINUTE);
  await ok('DELETE', `${JOBS}/${before.jobs.at(-1).id}`);
  const after = await contents(['jobs']);
  await archive.importPage(saved.manifest.id, 0, saved.pages[0]);
  await imported(saved);
  expect(await contents(['jobs'])).toEqual(after);
});

test('pages that are out of order, of the wrong shape or missing at the end are refused', async () => {
  await submit();
  const { manifest, pages } = await exported();
  await wipe();
  await archive.beginImport(manifest);
  await expect(archive.importPage(manifest.id, 1, pages[1])).rejects.toThrow('has 0 pages');
  await expect(archive.importPage(manifest.id, 0, { table: 'jobs', rows: [[1]] })).rejects.toThrow('manifest');
  await expect(archive.importPage(manifest.id, 0, { table: 'sessions', rows: [] })).rejects.toThrow('manifest');
  await expect(archive.finishImport(manifest.id, pages.length)).rejects.toThrow('has 0 pages');
});

test('two histories are not mixed, but tokens and settings of the new plane stay', async () => {
  await submit();
  const [saved, other] = [await exported(), await exported()];
  await expect(imported(saved)).rejects.toThrow('a history of its own (jobs, events)');
  await submit();

  await wipe();
  const token = await tokenFor('client');
  await ok('PATCH', '/api/settings', { paused: true });
  await sendPages(saved, 1);
  await expect(imported(other)).rejects.toThrow('part of another archive');
  await imported(saved);
  expect(await clientWith(token).settings.get()).toEqual({ paused: true });
  await expect(imported(other)).rejects.toThrow('a history of its own');
});

test('an unfinished import can be taken back, and a finished one cannot', async () => {
  const { id } = await submit();
  await ok('DELETE', `${JOBS}/${id}`);
  await copyJob(runSql, id, 1200);
  const saved = await exported();
  await wipe();
  await sendPages(saved);
  expect(await ok('DELETE', '/api/import')).toEqual({ done: false });
  await expect(imported(saved)).rejects.toThrow('half undone');
  await archive.undoImport();
  expect(Object.values(await contents()).flat()).toEqual([]);

  await imported(saved);
  await expect(archive.undoImport()).rejects.toThrow('no unfinished import');
  expect(await statusOf({ id })).toBe('cancelled');
});

test('an archive with a table or a column from a newer release is refused before anything changes', async () => {
  const { manifest } = await exported();
  for (const [table, unknown] of [
    [{ name: 'wishes', columns: ['id'], rowCount: 0 }, 'wishes'],
    [{ name: 'jobs', columns: ['seq', 'mood'], rowCount: 0 }, 'mood'],
  ]) {
    await expect(archive.beginImport({ ...manifest, tables: [table] })).rejects.toThrow(`"${unknown}". Upgrade`);
  }
  await submit();
});

test('only an admin exports or imports', async () => {
  const token = await tokenFor('client');
  for (const request of [
    'GET /api/export',
    'GET /api/export/tokens',
    'POST /api/import',
    'DELETE /api/import',
    'POST /api/import/x/pages',
    'POST /api/import/x/finish',
  ]) {
    expect((await call(...request.split(' '), undefined, { token })).status, request).toBe(403);
  }
  expect((await call('GET', '/api/export/sessions?after=0&through=9')).status).toBe(404);
});

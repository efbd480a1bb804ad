// What each release left behind, made by `npm run fixture`, must work with today's migrations and Worker.
import { applyD1Migrations, reset } from 'cloudflare:test';
import { env } from 'cloudflare:workers';
import { describe, expect, test } from 'vitest';
import { muteReceiver } from './lived-in-plane.ts';
import { JOBS, ok, session, statusOf, useEmptyPlane } from './plane.ts';
import { ScriptedRunner } from './scripted-runner.ts';

useEmptyPlane();
muteReceiver();

const FILES = import.meta.glob('../fixtures/releases/*/*', { query: '?raw', import: 'default', eager: true });
const RELEASES = [...new Set(Object.keys(FILES).map((path) => path.split('/').at(-2)))];

describe.each(RELEASES)('release %s', (release) => {
  const file = (name) => FILES[`../fixtures/releases/${release}/${name}`];
  const { token, answers } = JSON.parse(file('answers.jsonl'));
  const recordsAt = (pattern) => Object.entries(answers).filter(([path]) => pattern.test(path));

  async function expectAnswers(entries) {
    expect(entries.length).toBeGreaterThan(30);
    // Answers may have gained fields since.
    for (const [path, answer] of entries) expect([await ok('GET', path)], path).toMatchObject([answer]);
  }

  async function expectWorkToGoOn() {
    const [first, next] = ['Wait for the desktop', 'Come after it'].map((title) =>
      Object.values(answers).find((answer) => answer.title === title),
    );
    const runner = await ScriptedRunner.started('desktop', { slots: 10 });
    await runner.finish(first);
    expect([await statusOf(first), await statusOf(next)]).toEqual(['done', 'running']);
    await ok('POST', JOBS, session(), { token });
    const [waiting] = (await ok('GET', '/api/runs?state=waiting')).runs;
    await ok('POST', `/api/runs/${waiting.runId}/tasks/ship/result`, { status: 'ok' });
    expect((await ok('GET', '/api/notifications')).targets).toMatchObject([{ name: 'phone' }]);
  }

  test('its database opens through the migrations, gives all that it gave, and goes on working', async () => {
    await reset();
    await env.DB.batch(
      file('database.sql')
        .split('--> statement-breakpoint')
        .map((sql) => env.DB.prepare(sql.trim())),
    );
    await applyD1Migrations(env.DB, env.MIGRATIONS);
    await expectAnswers(recordsAt(/./));
    const { manifest } = await ok('GET', '/api/export');
    const made = JSON.parse(file('archive.jsonl').split('\n')[0]);
    for (const { name } of made.tables) {
      expect(manifest.tables.find((table) => table.name === name).rowCount, name).toBeGreaterThan(0);
    }
    await expectWorkToGoOn();
  });

  test('its archive imports, and gives the same', async () => {
    const [manifest, ...pages] = file('archive.jsonl').trim().split('\n').slice(0, -1);
    const { id } = await ok('POST', '/api/import', manifest);
    for (const [number, page] of pages.entries()) await ok('POST', `/api/import/${id}/pages?number=${number}`, page);
    await expectAnswers(recordsAt(/^\/api\/(?!runners)/));
    await ok('POST', `/api/import/${id}/finish`, { pages: pages.length });
    await expectWorkToGoOn();
  });
});

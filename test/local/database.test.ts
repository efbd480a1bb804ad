import { Miniflare } from 'miniflare';
import { expect, onTestFinished, test } from 'vitest';
import { sqlWorker } from '../../src/local/database.ts';

test("the name of one database's SQL Worker does not lead to another's", async () => {
  const sql = sqlWorker();
  const first = { modules: true, script: 'export default { fetch: () => new Response(null, { status: 404 }) }' };
  const miniflare = new Miniflare({ host: '127.0.0.1', cf: false, workers: [first, sql.options] });
  onTestFinished(() => miniflare.dispose());
  await sql.on(miniflare)(['CREATE TABLE a (n)']);

  // Miniflare hands a request to the Worker that this header names, whatever its host.
  const headers = { 'mf-route-override': sqlWorker().options.name };
  const body = JSON.stringify([['INSERT INTO a VALUES (1)']]);
  await (await fetch(await miniflare.ready, { method: 'POST', headers, body })).text();
  expect(await sql.on(miniflare)(['SELECT n FROM a'])).toEqual([[]]);
});

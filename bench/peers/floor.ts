// One process of the floor: `front` hosts floor-worker.js, `work` completes its jobs.
import { now } from '../figures.ts';

const [role, where] = process.argv.slice(2);

if (role === 'front') {
  const { Miniflare } = await import('miniflare');
  const { DATABASES, withDatabase } = await import('../../src/local/database.ts');
  await withDatabase(where, (run) =>
    run(
      ['CREATE TABLE jobs (id TEXT PRIMARY KEY, status TEXT, payload TEXT)'],
      ['CREATE TABLE events (seq INTEGER PRIMARY KEY, job TEXT)'],
    ),
  );
  const miniflare = new Miniflare({
    cf: false,
    modulesRoot: import.meta.dirname,
    modules: [{ type: 'ESModule', path: `${import.meta.dirname}/floor-worker.js` }],
    compatibilityDate: '2026-04-26',
    d1Databases: DATABASES,
    durableObjects: { HUB: { className: 'Hub', useSQLite: true } },
    defaultPersistRoot: where,
    unsafeDirectSockets: [{ host: '127.0.0.1' }],
  });
  process.send(Number((await miniflare.unsafeGetDirectURL()).port));
} else {
  const socket = new WebSocket(`ws://127.0.0.1:${where}`);
  socket.onopen = () => process.send('ready');
  socket.onmessage = ({ data }) => {
    const jobs = JSON.parse(data);
    for (const { job } of jobs) process.send(now() - Number.parseFloat(job.payload.prompt));
    socket.send(JSON.stringify(jobs.map(({ id }) => id)));
  };
}

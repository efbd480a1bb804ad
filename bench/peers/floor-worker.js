// The platform's floor: a Durable Object that commits jobs and their events to D1 in groups, and hands them to a
// worker over a socket. No auth, validation or leases.
import { DurableObject } from 'cloudflare:workers';

export class Hub extends DurableObject {
  waiting = [];
  isBusy = false;

  async commit(changes) {
    const { promise, resolve } = Promise.withResolvers();
    this.waiting.push({ changes, resolve });
    if (!this.isBusy) this.flush();
    await promise;
  }

  async flush() {
    this.isBusy = true;
    while (this.waiting.length > 0) {
      const group = this.waiting.splice(0);
      const all = group.flatMap(({ changes }) => changes);
      const [added, done] = [all.filter(({ job }) => job), all.filter(({ job }) => !job)];
      const over = (rows, sql) => (rows.length > 0 ? [this.env.DB.prepare(sql).bind(JSON.stringify(rows))] : []);
      await this.env.DB.batch([
        ...over(added, "INSERT INTO jobs SELECT value->>'id', 'running', value->>'job' FROM json_each(?)"),
        ...over(done, "UPDATE jobs SET status = 'done' WHERE id IN (SELECT value->>'id' FROM json_each(?))"),
        ...over(all, "INSERT INTO events (job) SELECT value->>'id' FROM json_each(?)"),
      ]);
      if (added.length > 0) this.ctx.getWebSockets()[0].send(JSON.stringify(added));
      for (const { resolve } of group) resolve();
    }
    this.isBusy = false;
  }

  fetch() {
    const { 0: theirs, 1: ours } = new WebSocketPair();
    this.ctx.acceptWebSocket(ours);
    return new Response(null, { status: 101, webSocket: theirs });
  }

  webSocketMessage(_, ids) {
    return this.commit(JSON.parse(ids).map((id) => ({ id })));
  }
}

export default {
  async fetch(request, env) {
    const hub = env.HUB.getByName('hub');
    if (request.method === 'GET') return hub.fetch(request);
    await hub.commit([await request.json()].flat().map((job) => ({ id: crypto.randomUUID(), job })));
    return new Response('{}', { status: 201 });
  },
};

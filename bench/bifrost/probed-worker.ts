// The real Worker, with a D1 that can be made slow, or be replaced by its recorded answers. POST /probe sets the mode,
// and gives the round trips since the last time.
import { env } from 'cloudflare:workers';
import worker, { Coordinator } from 'built-worker';

export { Coordinator };

/** `replayed` leaves SQLite out of the process's CPU time, and `alone` the Durable Objects too. */
let mode: 'real' | 'slow' | 'replayed' | 'alone' = 'real';
/** The longest chain of round trips of which each began after the one before had ended. */
let chain = 0;
let latencyMs = 0;
const recorded = new Map<string, { body: Uint8Array; init: ResponseInit }>();

async function replay(request: string, ask: () => Promise<Response>) {
  // The time is a parameter of many queries.
  const key = request.replace(/\b\d{13}\b/g, '');
  if (!recorded.has(key)) {
    const response = await ask();
    recorded.set(key, {
      init: { status: response.status, headers: [...response.headers] },
      body: await response.bytes(),
    });
  }
  const { body, init } = recorded.get(key);
  return new Response(body, init);
}

// Every query of the isolate goes through this method of workerd's D1 client.
const session = Object.getPrototypeOf(env.DB.withSession());
const { _wrappedFetch: send } = session;
session._wrappedFetch = async function (url, init) {
  const ask = () => send.call(this, url, init);
  if (mode !== 'slow') return mode === 'real' ? ask() : replay(url + init.body, ask);
  const before = chain;
  await scheduler.wait(latencyMs);
  const response = await ask();
  chain = Math.max(chain, before + 1);
  return response;
};

const answers = new Map<string, unknown>();

/** A socket cannot be recorded, so that still goes to the coordinator. */
const recordedObjects = {
  getByName(name: string) {
    const stub = env.COORDINATOR.getByName(name);
    return {
      fetch: (url, init) => (init.body ? replay(url + init.body, () => stub.fetch(url, init)) : stub.fetch(url, init)),
      wake: async () => {},
      async command(command: string, ...rest) {
        if (!answers.has(command)) answers.set(command, await stub.command(command, ...rest));
        return structuredClone([answers.get(command), rest])[0];
      },
    };
  },
};

let filler = new Uint8Array();

export default {
  async fetch(request, _, context) {
    const { pathname, searchParams } = new URL(request.url);
    if (pathname === '/probe') {
      const trips = chain;
      [mode, latencyMs, chain] = [searchParams.get('mode'), Number(searchParams.get('ms')), 0];
      recorded.clear();
      return Response.json(trips);
    }
    if (pathname === '/bytes') {
      if (filler.length !== Number(searchParams.get('count')))
        filler = new Uint8Array(Number(searchParams.get('count')));
      return new Response(filler);
    }
    return worker.fetch(request, mode === 'alone' ? { ...env, COORDINATOR: recordedObjects } : env, context);
  },
};

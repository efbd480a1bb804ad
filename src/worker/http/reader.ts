// On the free plan a Worker has 10 ms of CPU for a request, and a Durable Object 30 s. So an answer that takes longer
// to make is made in the object named `reader`, and the Worker only passes its bytes on.
import { Problem } from '../../protocol/problem.ts';
import type { Caller } from '../auth/caller.ts';
import { openDatabase } from '../db/database.ts';
import type { Feature } from '../engine/feature.ts';
import { coordinatorOf } from '../engine/stub.ts';
import type { Env } from '../env.ts';
import { asProblem, upgrading } from '../failure.ts';
import type { RouteContext } from './route.ts';

type Reading<Args extends unknown[]> = (context: RouteContext, ...args: Args) => object | Promise<object>;

interface Asked {
  name: string;
  caller: Caller;
  args: never;
}

const readings = new Map<string, Reading<never>>();

/** Makes `read` run in the reader. Its arguments travel as JSON, and it gives a Response or what to send as JSON. */
export function inReader<Args extends unknown[]>(name: string, read: Reading<Args>) {
  readings.set(name, read);
  return async ({ coordinator, caller }: RouteContext, ...args: Args): Promise<Response> => {
    const response = await coordinator.askReader(JSON.stringify({ name, caller, args }));
    if (!response.ok) throw new Problem(await response.json());
    // The headers of a fetched response cannot be changed.
    return new Response(response.body, response);
  };
}

/** The reader's side. Only the Worker can call this, and it has checked the caller. */
export async function serveReading(request: Request, env: Env, features: readonly Feature[]): Promise<Response> {
  try {
    const { name, caller, args } = await request.json<Asked>();
    const read = readings.get(name);
    if (!read) throw upgrading();
    const db = openDatabase(env.DB);
    const result = await read(
      { request, env, db, features, caller, coordinator: coordinatorOf(env, features) },
      ...args,
    );
    return result instanceof Response ? result : Response.json(result);
  } catch (error) {
    const { document } = asProblem(error);
    return Response.json(document, { status: document.status });
  }
}

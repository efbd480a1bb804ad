// The coordinator as the Worker sees it.

import type { Look, LookAnswer, Seen } from '../../protocol/look.ts';
import type { Env } from '../env.ts';
import { type Answer, unwrap } from '../failure.ts';
import type { Engine } from './coordinator.ts';
import type { Feature } from './feature.ts';
import type { Peer } from './switchboard.ts';

/** Searching the features anew would be a noticeable part of a submit. */
const names = new Map<unknown, string>();

function nameOf(command: unknown, features: readonly Feature[]): string {
  if (!names.has(command)) {
    for (const { commands, interludes, computations } of features) {
      for (const [name, known] of Object.entries({ ...commands, ...interludes, ...computations }))
        names.set(known, name);
    }
  }
  const name = names.get(command);
  if (name) return name;
  throw new Error("A command is missing from its folder's feature.ts.");
}

/** `bytes` is the size of the request being served, by which the coordinator keeps its groups of commands small. */
export function coordinatorOf(env: Env, features: readonly Feature[], bytes = 0, by: string | null = null) {
  const stub = (name = 'coordinator') => (env.COORDINATOR as unknown as DurableObjectNamespace<Engine>).getByName(name);
  const runBy =
    (person: string | null) =>
    async <Args extends unknown[], Value>(
      command: (on: never, ...args: Args) => Value,
      ...args: NoInfer<Args>
    ): Promise<Awaited<Value>> =>
      unwrap((await stub().command(nameOf(command, features), args, bytes, person)) as Answer<Awaited<Value>>);
  return {
    /** Runs a command or an interlude in the coordinator. The command finds who has asked in `cycle.by`. */
    run: runBy(by),
    /** For what a runner says. That is no person's doing, though the runner may hold a person's token. */
    runForRunner: runBy(null),
    async compute<Args extends unknown[], Value>(computation: (...args: Args) => Value, ...args: NoInfer<Args>) {
      return unwrap((await stub('computer').compute(nameOf(computation, features), args)) as Answer<Value>);
    },
    openSocket: (peer: Peer): Promise<Response> =>
      stub().fetch(`https://coordinator/?${new URLSearchParams({ peer: JSON.stringify(peer) })}`, {
        headers: { upgrade: 'websocket' },
      }),
    askReader: (body: string): Promise<Response> => stub('reader').fetch('https://reader/', { method: 'POST', body }),
    flush: (runner: string, jobId: string): Promise<void> => stub().flush(runner, jobId),
    look: (runner: string, look: Look): Promise<Seen | undefined> => stub().look(runner, look),
    looked: (answer: LookAnswer): Promise<void> => stub().looked(answer),
    wake: (): Promise<void> => stub().wake(),
    listen: (): Promise<Map<string, number>> => stub().listen(),
    hangUpOn: (tokenId: string): Promise<string[]> => stub().hangUpOn(tokenId),
    hangUpOnDashboards: (tokenId: string): Promise<void> => stub().hangUpOnDashboards(tokenId),
    tick: (): Promise<void> => stub().tick(),
  };
}
export type CoordinatorStub = ReturnType<typeof coordinatorOf>;

// The coordinator as the Worker sees it.
import type { Env } from '../env.ts';
import type { Coordinator } from './coordinator.ts';
import type { Peer } from './switchboard.ts';

/** Typed as the class itself: the types of RPC stubs cannot follow a record with fields of unknown type. */
export const coordinatorOf = (env: Env) => env.COORDINATOR.getByName('coordinator') as unknown as Coordinator;

export const openSocket = (coordinator: Coordinator, peer: Peer): Promise<Response> =>
  coordinator.fetch(
    new Request(`https://coordinator/?${new URLSearchParams({ peer: JSON.stringify(peer) })}`, {
      headers: { upgrade: 'websocket' },
    }),
  );

import type { Exchange, Orders } from '../../protocol/exchange.ts';
import type { InboxItem } from '../../protocol/inbox.ts';
import type { Problem } from '../../protocol/problem.ts';
import type { StoredTable } from '../db/tables.ts';
import type { Route, RouteContext } from '../http/route.ts';
import type { Cycle } from './cycle.ts';
import type { Duty } from './duty.ts';
import type { Loop } from './loop.ts';
import type { LiveState, Memory } from './memory.ts';
import type { Peer } from './switchboard.ts';

/** It awaits its reads first, then checks and changes with no await in between, and refuses before it changes anything. */
export type Command = (cycle: Cycle, ...args: never) => unknown;

/** For work on D1 itself. It runs between two cycles, and memory is read again after it. */
export type Interlude = (plane: Pick<Loop, 'db' | 'features'>, ...args: never) => Promise<unknown>;

/** A pure function whose cost users decide. It is executed in an object of its own, so that no cycle waits for it. */
export type Computation = (...args: never) => unknown;

/** A feature's share of one exchange with a runner, once it has read what it needs. */
export interface ExchangeShare {
  accept(): void;
  /** Called after the commit. */
  orders(): Orders;
}

/** All that one folder adds to the plane. */
export interface Feature {
  routes?: Route[];
  /** Modules of `protocol/` whose schemas the OpenAPI document calls by their names. */
  shapes?: object[];
  tables?: StoredTable[];
  /** What routes can ask of the coordinator. Each is answered once its changes are in D1. */
  commands?: Record<string, Command>;
  interludes?: Record<string, Interlude>;
  computations?: Record<string, Computation>;
  duties?: Duty[];
  /** What it keeps in the coordinator's memory, beside its duties' timers. */
  live?: LiveState[];
  exchange?(cycle: Cycle, message: Exchange): Promise<ExchangeShare | undefined>;
  /** What waits for a person, in a bounded read of up to `limit` items. */
  inbox?(context: RouteContext, limit: number): Promise<InboxItem[]>;
  /** While this gives a problem, no cycle runs, and that is the answer to every command. */
  halt?(memory: Memory): Problem | undefined;
  onSocketOpen?(peer: Peer, loop: Loop): Promise<void>;
  onSocketClose?(peer: Peer, loop: Loop): Promise<void>;
  onSocketMessage?(socket: WebSocket, text: string, loop: Loop): Promise<void>;
}

// The coordinator as the Worker sees it.
import type { Env } from '../env.ts';
import { type Answer, unwrap } from '../failure.ts';
import type { COMMANDS, CommandName } from './commands.ts';
import type { Coordinator } from './coordinator.ts';
import type { Peer } from './switchboard.ts';

type Command<Name extends CommandName> = (typeof COMMANDS)[Name];
type ArgumentsOf<Name extends CommandName> = Parameters<Command<Name>> extends [unknown, ...infer Rest] ? Rest : never;

/** `bytes` is the size of the request being served, by which the coordinator keeps its groups of commands small. */
export function coordinatorOf(env: Env, bytes = 0) {
  const stub = () => (env.COORDINATOR as unknown as DurableObjectNamespace<Coordinator>).getByName('coordinator');
  return {
    async run<Name extends CommandName>(name: Name, ...args: ArgumentsOf<Name>) {
      return unwrap((await stub().command(name, args, bytes)) as Answer<Awaited<ReturnType<Command<Name>>>>);
    },
    openSocket: (peer: Peer): Promise<Response> =>
      stub().fetch(`https://coordinator/?${new URLSearchParams({ peer: JSON.stringify(peer) })}`, {
        headers: { upgrade: 'websocket' },
      }),
    flush: (runner: string, jobId: string): Promise<void> => stub().flush(runner, jobId),
    hangUpOn: (tokenId: string): Promise<void> => stub().hangUpOn(tokenId),
    hangUpOnDashboards: (tokenId: string): Promise<void> => stub().hangUpOnDashboards(tokenId),
    tick: (): Promise<void> => stub().tick(),
  };
}
export type CoordinatorStub = ReturnType<typeof coordinatorOf>;

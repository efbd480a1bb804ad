import { problem } from '../../protocol/problem.ts';
import { DEFAULT_RUNNER } from '../../protocol/runner.ts';
import type { Role } from '../../protocol/token.ts';

/** Who a request is from. */
export interface Caller {
  tokenId: string;
  /** The token's. A sign-in has that of the token it came from. */
  name: string;
  role: Role;
  /** The one runner that a runner's token acts for. */
  runner: string | null;
  /** When the sign-in ends. Absent for a request that carries the token itself. */
  expiresAt?: number;
}

/** The runner that a request acts for, given the one that it names. */
export function actingRunner(caller: Pick<Caller, 'runner'>, named: string | undefined): string {
  if (caller.runner !== null && named !== undefined && named !== caller.runner) {
    throw problem(
      'forbidden',
      `This token is for the runner "${caller.runner}", not "${named}". Set BIFROST_RUNNER_NAME to match it, or make another: bifrost token create --role runner`,
    );
  }
  return named ?? caller.runner ?? DEFAULT_RUNNER;
}

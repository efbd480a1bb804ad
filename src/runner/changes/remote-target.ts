// The branch that a clone's changes land on. It is the remote's, so a change has landed only once a push has moved it.
import { fetchIfThere, isBehind, push } from '../workspace/git/remote.ts';
import { patiently } from '../workspace/git/remote-faults.ts';
import type { Repository } from '../workspace/git/repository.ts';
import { Blocked, type InTheWay, type LandingTarget } from './target.ts';

export class RemoteTarget implements LandingTarget {
  constructor(
    private readonly repository: Repository,
    readonly name: string,
    private readonly signal: AbortSignal,
  ) {}

  async tip(): Promise<string> {
    const { repository, name, signal } = this;
    const tip = await patiently(repository.git, signal, () => fetchIfThere(repository, name, signal));
    if (tip) return tip;
    throw new Blocked(`The remote has no branch ${name}. Create it there, or land the change with --into BRANCH.`);
  }

  async lookAtCheckout(): Promise<InTheWay> {
    return async () => undefined;
  }

  move(_from: string, to: string): Promise<boolean> {
    const { repository, name, signal } = this;
    return patiently(repository.git, signal, async () => {
      try {
        await push(repository, to, name, signal);
        return true;
      } catch (error) {
        if (isBehind(error)) return false;
        throw error;
      }
    });
  }
}

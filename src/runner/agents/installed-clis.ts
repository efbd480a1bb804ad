import { setTimeout as sleep } from 'node:timers/promises';
import type { Backend } from '../../protocol/backends.ts';
import type { AddedAgent } from '../owner/added-agents.ts';
import { type Backends, findBackends } from './find.ts';
import type { Environment } from './turn.ts';

/** How long a CLI that has gone is expected back. An update takes its file away for a moment. */
export const UPDATE_MS = 30_000;
const POLL_MS = 250;

/** The agent CLIs of a runner, over time. */
export class InstalledClis {
  readonly #seen = new Map<Backend, { path: string; goneAt?: number }>();

  constructor(
    private readonly environment: () => Environment,
    private readonly added: () => AddedAgent[] = () => [],
  ) {}

  /** A CLI that is expected back counts as found. */
  look(): Backends {
    const backends = findBackends(this.environment(), this.added());
    const names = Object.keys({ ...backends.found, ...backends.missing });
    for (const backend of this.#seen.keys()) if (!names.includes(backend)) this.#seen.delete(backend);
    for (const backend of names) {
      const [path, seen] = [backends.found[backend], this.#seen.get(backend)];
      if (path) this.#seen.set(backend, { path });
      if (path || !seen) continue;
      seen.goneAt ??= Date.now();
      if (!this.#isExpected(backend)) continue;
      backends.found[backend] = seen.path;
      delete backends.missing[backend];
    }
    return backends;
  }

  /** Resolves once the CLI is there or is expected back no longer, or at the signal. */
  async awaitUpdate(backend: Backend, signal: AbortSignal): Promise<void> {
    for (this.look(); this.#isExpected(backend) && !signal.aborted; this.look()) await sleep(POLL_MS);
  }

  #isExpected(backend: Backend): boolean {
    const goneAt = this.#seen.get(backend)?.goneAt;
    return goneAt !== undefined && Date.now() - goneAt < UPDATE_MS;
  }
}

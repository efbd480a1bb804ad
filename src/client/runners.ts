import type { Backend } from '../protocol/backends.ts';
import type { Runner } from '../protocol/runner.ts';
import { segment, type Transport } from './transport.ts';

const RUNNERS = '/api/runners';

export function runnersAt(transport: Transport) {
  const at = (name: string) => `${RUNNERS}/${segment(name)}`;
  return {
    list: async () => (await transport.json<{ runners: Runner[] }>('GET', RUNNERS, { expect: 'runners' })).runners,

    get: (name: string) => transport.json<Runner>('GET', at(name), { expect: 'online' }),

    /** Lifts the runner's cooldowns and holds, or those of one backend. */
    release: (name: string, request: { backend?: Backend } = {}) =>
      transport.json<Runner>('POST', `${at(name)}/release`, { body: request, repeatable: true, expect: 'online' }),

    /** A draining runner finishes the jobs that it has started, and gets no others. */
    drain: (name: string) =>
      transport.json<Runner>('POST', `${at(name)}/drain`, { repeatable: true, expect: 'online' }),

    undrain: (name: string) =>
      transport.json<Runner>('DELETE', `${at(name)}/drain`, { repeatable: true, expect: 'online' }),

    /** Only an offline runner can be forgotten. */
    forget: (name: string) => transport.json<Runner>('DELETE', at(name), {}),
  };
}

import type { Forge, ForgeInput, NewForge } from '../protocol/forge.ts';
import { segment, type Transport } from './transport.ts';

const FORGES = '/api/forges';

/** All of these take an admin's token. */
export function forgesAt(transport: Transport) {
  return {
    list: async () => (await transport.json<{ forges: Forge[] }>('GET', FORGES, { expect: 'forges' })).forges,

    /** The plane tries the token first. Adding a repository again replaces its token. */
    add: (request: ForgeInput) =>
      transport.json<NewForge>('POST', FORGES, { body: request, repeatable: true, expect: 'webhookSecret' }),

    /** Its pull requests stay as they are on the forge, and their changes go on without them. */
    remove: (idOrRepo: string) => transport.json<Forge>('DELETE', `${FORGES}/${segment(idOrRepo)}`, { expect: 'repo' }),
  };
}

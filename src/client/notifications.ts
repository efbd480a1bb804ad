import type { NewTarget, Target, TargetChange, TargetRequest, TestResult } from '../protocol/notification.ts';
import { segment, type Transport } from './transport.ts';

const TARGETS = '/api/notifications';

/** All of these take an admin's token. */
export function notificationsAt(transport: Transport) {
  const at = (idOrName: string) => `${TARGETS}/${segment(idOrName)}`;
  return {
    list: async () => (await transport.json<{ targets: Target[] }>('GET', TARGETS, { expect: 'targets' })).targets,

    create: (request: TargetRequest) => transport.json<NewTarget>('POST', TARGETS, { body: request, expect: 'secret' }),

    /** Its backlog is tried again at once. */
    change: (idOrName: string, change: TargetChange) =>
      transport.json<Target>('PATCH', at(idOrName), { body: change, expect: 'backlog' }),

    /** Its backlog goes with it. */
    remove: (idOrName: string) => transport.json<Target>('DELETE', at(idOrName), { expect: 'backlog' }),

    /** Sends a test message, and tells how that went. If it arrives, the backlog follows at once. */
    test: (idOrName: string) => transport.json<TestResult>('POST', `${at(idOrName)}/test`, { expect: 'delivered' }),
  };
}

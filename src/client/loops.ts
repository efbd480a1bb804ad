import type { LoopRequest, RoundReport, SessionLoop } from '../protocol/session-loop.ts';
import { segment, type Transport } from './transport.ts';

const LOOPS = '/api/loops';

/** The loops of interactive Claude Code sessions. */
export function loopsAt(transport: Transport) {
  const at = (sessionId: string) => `${LOOPS}/${segment(sessionId)}`;
  const call = { repeatable: true, expect: 'secret' } as const;
  return {
    list: async () => (await transport.json<{ loops: SessionLoop[] }>('GET', LOOPS, { expect: 'loops' })).loops,

    get: (sessionId: string) => transport.json<SessionLoop>('GET', at(sessionId), call),

    /** It replaces any loop that the session had. */
    start: (request: LoopRequest) => transport.json<SessionLoop>('POST', LOOPS, { body: request, ...call }),

    endRound: (sessionId: string, report: RoundReport) =>
      transport.json<SessionLoop>('POST', `${at(sessionId)}/rounds`, { body: report, ...call }),

    cancel: (sessionId: string) => transport.json<SessionLoop>('DELETE', at(sessionId), call),
  };
}

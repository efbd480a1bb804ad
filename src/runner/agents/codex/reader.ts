import { z } from 'zod';
import type { Reader } from '../adapter.ts';
import type { AgentTurn } from '../agent-turn.ts';
import { count, words } from '../event-fields.ts';
import type { TurnRequest } from '../turn.ts';
import { unreportedDenials } from './denials.ts';
import { Item, outcomeOf, tellItem } from './items.ts';

const Event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: words }),
  z.object({ type: z.enum(['item.started', 'item.completed']), item: Item }),
  z.object({ type: z.literal('error'), message: words }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: words }).catch({ message: '' }) }),
  z.object({
    type: z.literal('turn.completed'),
    usage: z.object({ input_tokens: count, cached_input_tokens: count, output_tokens: count }).nullish(),
  }),
]);

export function reader(turn: AgentTurn, request: TurnRequest): Reader {
  const { resumeSessionId } = request;
  return {
    event(json: unknown) {
      const event = Event.safeParse(json).data;
      switch (event?.type) {
        case 'thread.started':
          // Given an id that it does not know, Codex may start a new thread without a word.
          return resumeSessionId && event.thread_id.toLowerCase() !== resumeSessionId.toLowerCase()
            ? turn.abandon({ result: 'unknown_session' })
            : turn.session(event.thread_id);
        case 'item.started':
          return tellItem(turn, event.item);
        case 'item.completed':
          return tellItem(turn, event.item, outcomeOf(event.item, request));
        case 'error':
          return turn.retrying({ text: event.message });
        case 'turn.failed':
          return turn.finish({ result: 'failed', text: event.error.message });
        case 'turn.completed':
          if (event.usage) {
            const { input_tokens: inputTokens, output_tokens: outputTokens, cached_input_tokens } = event.usage;
            turn.meter.reported = { inputTokens, outputTokens, cachedTokens: cached_input_tokens, costUsd: null };
          }
          return turn.finish({ result: 'done' });
      }
    },
    end() {
      for (const call of unreportedDenials(turn.sessionId, request)) turn.denied(call);
    },
  };
}
